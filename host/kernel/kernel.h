/* A kernel with no wrapper, and what a wrapper must know about it. */
#ifndef HOST_KERNEL_KERNEL_H
#define HOST_KERNEL_KERNEL_H

#include "host/util/bytes.h"
#include "host/util/optional.h"

#define XIP_REFUSAL "an XIP kernel, which runs from flash and cannot be compressed"
#define CORTEX_M_REFUSAL "a Cortex-M kernel; the stub needs a core with the ARM instruction set"
#define BE32_REFUSAL "a BE32 kernel; only little-endian and BE8 kernels are supported"

/* Linux insists that _text is 0x8000 past a multiple of 64 KiB. */
enum { TEXT_ALIGNMENT = 0x10000, TEXT_REMAINDER = 0x8000 };

struct kernel {
    struct span image;
    struct optional text_offset;
    struct optional bss_size;
    bool big_endian; /* BE8 */
};

/* _text lies less than 16 MiB past PAGE_OFFSET. */
static inline uint32_t text_offset_of(uint32_t text_addr)
{
    return text_addr & 0xffffff;
}

#endif
