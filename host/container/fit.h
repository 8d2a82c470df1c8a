/* U-Boot's Flattened Image Tree: the kernel and device tree of its default configuration. */
#ifndef HOST_CONTAINER_FIT_H
#define HOST_CONTAINER_FIT_H

#include "host/kernel/kernel.h"

struct fit {
    struct span kernel;
    bool is_compressed;
    struct optional load;
    struct span dtb; /* empty if there is none, or it is compressed */
    size_t size;     /* with any data that is stored after the tree */
    bool is_kernel_hashed;
    bool has_unchecked_node; /* a signature, or a hash that we do not know */
};

/* Whether `data` starts with a sound tree that has /images. */
bool fit_recognise(struct span data);

/* Checks the hashes of every image. */
bool fit_read(struct fit *fit, struct span data);

#endif
