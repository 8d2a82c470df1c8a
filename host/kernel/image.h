/* What the bytes of a bare Linux Image tell about it. */
#ifndef HOST_KERNEL_IMAGE_H
#define HOST_KERNEL_IMAGE_H

#include "host/kernel/kernel.h"

struct image_facts {
    uint32_t text_offset;
    uint32_t bss_size;
    uint32_t size;       /* the offset of the bss, which is normally the Image's size */
    uint32_t least_size; /* less than that, if the bss may have been aligned */
};

/* Whether `data` starts with Linux's entry code, in ARM or Thumb-2. */
bool image_recognise(struct span data);

bool image_is_big_endian(struct span image);

/* Returns false unless the entry code and the table that it leads to agree on the facts. */
bool image_recover(struct span image, struct image_facts *facts);

/* Whether the entry code refers to code past the end of `image`. */
bool image_ends_early(struct span image);

/* Refuses a kernel that is plainly for Cortex-M, or for execution in place. */
bool image_check_supported(struct span image);

/* The "Linux version" line without its newline, or an empty span. */
struct span image_version(struct span image);

#endif
