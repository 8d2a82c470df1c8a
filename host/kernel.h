/* A kernel with no wrapper, and what a wrapper must know about it. */
#ifndef HOST_KERNEL_H
#define HOST_KERNEL_H

#include "host/bytes.h"

struct optional {
    bool known;
    uint32_t value;
};

struct kernel {
    struct span image;
    struct optional text_offset;
    struct optional bss_size;
    bool big_endian; /* BE8 */
};

static inline struct optional known(uint32_t value)
{
    return (struct optional){true, value};
}

#endif
