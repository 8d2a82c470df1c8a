/* Where Linux's wrapper puts the kernel. No header says so; only its code does. */
#ifndef HOST_KERNEL_ZRELADDR_H
#define HOST_KERNEL_ZRELADDR_H

#include "host/kernel/kernel.h"

/* With neither an address nor the rule, the wrapper has a way of its own. */
struct zreladdr {
    struct optional fixed;
    bool follows_rule;           /* Linux's: the load address rounded down to 128 MiB, plus */
    struct optional text_offset; /* this */
    size_t table_use;            /* where the entry code ends by loading its own addresses, or 0 */
};

struct zreladdr zreladdr_read(struct code zimage);

#endif
