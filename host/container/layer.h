/*
 * A kernel file is a tree of layers: a uImage holds a zImage and a DTB, the zImage holds a gzip
 * stream, and that holds the Image. A layer that holds a kernel is a container.
 */
#ifndef HOST_CONTAINER_LAYER_H
#define HOST_CONTAINER_LAYER_H

#include "host/container/zimage.h"
#include "host/util/warnings.h"
#include "lib/image/format.h"

struct container;
struct elf_file;
struct uimage;

/* What a repack cannot keep, as bits. `pack` refuses to lose one unless --discard names it. */
enum loss { LOSS_NONE = 0, LOSS_SIGNATURE = 1, LOSS_VENDOR_HEADER = 2, LOSS_OTHER_DATA = 4 };

struct layer {
    const char *kind;
    const char *name;    /* what its container calls it, or NULL */
    const char *refusal; /* why one of its secondary kernels could not be opened, or NULL */
    enum loss loss;
    bool is_unchecked; /* it might show damage or tampering, to a tool that knew it */
    const struct container *container; /* NULL if it holds no kernel */
    const void *details;               /* what the container's `open` left for its `rebuild` */
    struct span data;
    size_t offset;  /* in the file, or in what the nearest stream or ELF file around it gives */
    unsigned depth; /* how many containers are around it */
    struct layer *outer, *first_inner, *last_inner, *next;
};

/* A kernel in the file, and what the layers around it say of it. Pointers may be NULL. */
struct found_kernel {
    const char *file_name;
    struct kernel kernel;
    struct span dtbs;           /* appended, not yet checked: see input_check_dtbs */
    struct span container_dtbs; /* what a FIT or Android image gives with the kernel */
    struct optional machine_id; /* from a flash-kernel prefix */
    struct optional run_addr;   /* where a container has a bare Image run */
    struct payload payload;     /* the innermost stream, if any */
    bool has_checksum;          /* one that covers the kernel has been checked */

    const struct zimage *zimage;
    const struct piggy_header *piggy; /* the same zImage if it is ours, with its sums checked */
    const struct layer *uimage;       /* the outermost; its details are a struct uimage */
    const struct elf_file *elf;
    bool is_secondary; /* in a FIT image, but not in its default configuration */
};

/* Steps through all that is inside `top`, outermost first. Start from `top`; NULL is the end. */
const struct layer *layer_following(const struct layer *layer, const struct layer *top);

/* Appends a few words that tell a user which layer this is. */
void layer_describe(const struct layer *layer, struct bytes *text);

#endif
