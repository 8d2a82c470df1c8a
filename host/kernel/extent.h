/* Where an Image is linked and where it ends, by the table from which the kernel clears its bss. */
#ifndef HOST_KERNEL_EXTENT_H
#define HOST_KERNEL_EXTENT_H

#include "host/kernel/stext.h"

struct extent {
    uint32_t link_addr;
    uint32_t bss_start, bss_end; /* offsets from the Image's start */
    bool is_exact; /* so the Image cannot start a few bytes sooner or later than was assumed */
};

/* False unless there is exactly one such table, and the entry code agrees with it. */
bool extent_find(const struct stext *stext, struct extent *extent);

/* The offset of _edata, if a gap follows it before the bss and the kernel names it. */
struct optional extent_data_end(const struct stext *stext, const struct extent *extent);

/* The fewest bytes that the whole Image can have. */
uint32_t extent_least_size(const struct stext *stext, const struct extent *extent);

#endif
