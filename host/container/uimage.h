/* U-Boot's legacy image format. */
#ifndef HOST_CONTAINER_UIMAGE_H
#define HOST_CONTAINER_UIMAGE_H

#include "host/util/bytes.h"

enum { UIMAGE_HEADER_SIZE = 64, UIMAGE_NAME_SIZE = 32, UIMAGE_OS_LINUX = 5 };

enum uimage_type {
    UIMAGE_KERNEL = 2,
    UIMAGE_MULTI = 4,   /* a kernel, then other files such as an initrd */
    UIMAGE_NOLOAD = 14, /* a kernel that runs where it lies; `entry` counts from its start */
};

struct uimage {
    uint32_t time, load, entry;
    uint8_t os, type;
    char name[UIMAGE_NAME_SIZE + 1];
    bool is_compressed;
    struct span kernel;
    struct span other_sizes, other_files; /* of UIMAGE_MULTI, as they are stored */
    size_t size;                          /* with the header */
};

bool uimage_recognise(struct span data);

/* Whether `data` starts with the undamaged header of a kernel's uImage. */
bool uimage_holds_kernel(struct span data);

/* Checks both CRCs, and that this is a 32-bit ARM kernel. */
bool uimage_read(struct uimage *uimage, struct span data);

/* Fills the empty `out` with an uncompressed uImage. */
void uimage_write(const struct uimage *uimage, struct bytes *out);

#endif
