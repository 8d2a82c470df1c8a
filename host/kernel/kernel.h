/* A kernel with no wrapper, and what a wrapper must know about it. */
#ifndef HOST_KERNEL_KERNEL_H
#define HOST_KERNEL_KERNEL_H

#include "host/kernel/code.h"
#include "host/util/optional.h"

#define XIP_REFUSAL "an XIP kernel, which runs from flash and cannot be compressed"
#define CORTEX_M_REFUSAL "a Cortex-M kernel; the stub needs a core with the ARM instruction set"
#define BE32_REFUSAL "a BE32 kernel; only little-endian and BE8 kernels are supported"

/* With an MMU, Linux insists that the Image starts 0x8000 past a multiple of 64 KiB. */
enum { TEXT_ALIGNMENT = 0x10000, TEXT_REMAINDER = 0x8000 };

struct kernel {
    struct span image;
    struct optional text_offset;
    struct optional bss_size;   /* from the Image's end, so with any gap before the bss */
    struct optional link_addr;  /* of the Image's first byte */
    struct optional fixed_addr; /* the only zreladdr at which it runs, if it says so itself */
    uint32_t base_alignment;
    enum byte_order order;
    bool lacks_mmu;
    bool lacks_cp15;     /* its core may have no system control coprocessor, as ARM7TDMI has none */
    const char *refusal; /* why it can be read but not packed, or NULL */
};

/* The Image is linked less than 16 MiB past PAGE_OFFSET. */
static inline uint32_t text_offset_of(uint32_t link_addr)
{
    return link_addr & 0xffffff;
}

#endif
