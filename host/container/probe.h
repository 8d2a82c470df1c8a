/* Telling what a file is by its first bytes, or by those after a vendor's header. */
#ifndef HOST_CONTAINER_PROBE_H
#define HOST_CONTAINER_PROBE_H

#include "host/kernel/kernel.h"

enum container {
    CONTAINER_UNKNOWN,
    CONTAINER_ELF,
    CONTAINER_UIMAGE,
    CONTAINER_TREE, /* a FIT image, if it is anything that we can use */
    CONTAINER_MACHINE_ID,
    CONTAINER_ZIMAGE,
    CONTAINER_STREAM,
    CONTAINER_IMAGE,
};

enum { MACHINE_ID_PREFIX_SIZE = 8, MAX_VENDOR_HEADER_SIZE = 1 << 20 };

enum container probe_container(struct span data);

/* The number that flash-kernel's two instructions at the start of `data` put in r1. */
struct optional probe_machine_id(struct span data);

/* The offset of the first thing in `data` that surely holds a kernel, or 0 if there is none. */
size_t probe_vendor_header(struct span data);

#endif
