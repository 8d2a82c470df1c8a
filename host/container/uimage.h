/* U-Boot's legacy image format. */
#ifndef HOST_CONTAINER_UIMAGE_H
#define HOST_CONTAINER_UIMAGE_H

#include "host/container/container.h"

#define UNALIGNED_LOAD_REFUSAL "the load address and the entry point must be word-aligned"

enum { UIMAGE_HEADER_SIZE = 64, UIMAGE_NAME_SIZE = 32, UIMAGE_OS_LINUX = 5, UIMAGE_ARCH_ARM = 2 };

enum uimage_type {
    UIMAGE_KERNEL = 2,
    UIMAGE_MULTI = 4,   /* a kernel, then other files such as an initrd */
    UIMAGE_NOLOAD = 14, /* a kernel that runs where it lies; `entry` counts from its start */
};

struct uimage {
    uint32_t time, load, entry;
    uint8_t os, arch, type;
    char name[UIMAGE_NAME_SIZE + 1];
    bool is_compressed;
    bool holds_uimage; /* then it may be of any type, as the envelope of a firmware update is */
    struct span kernel;
    struct span other_sizes, other_files; /* of UIMAGE_MULTI, as they are stored */
    size_t size;                          /* with the header */
};

/* Whether the header's CRC shows that `data` starts with a uImage whose magic is damaged. */
bool uimage_lacks_only_magic(struct span data);

/* Changes the header as the options and SOURCE_DATE_EPOCH ask, to suit a zImage. */
bool uimage_apply(struct uimage *uimage, const struct uimage_request *request,
                  struct warnings *warnings);

/* Appends an uncompressed uImage. */
void uimage_write(const struct uimage *uimage, struct bytes *out);

#endif
