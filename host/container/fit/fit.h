/*
 * U-Boot's Flattened Image Tree. It is a device tree whose /images hold kernels, trees and
 * ramdisks, and whose /configurations say which go together. An image's data is embedded in its
 * node, or is external: it follows the tree, and the node gives its offset or its position.
 */
#ifndef HOST_CONTAINER_FIT_FIT_H
#define HOST_CONTAINER_FIT_FIT_H

#include "host/container/container.h"

struct fit_image {
    int node;
    struct span data;
    bool is_external;
    const struct layer *layer; /* of a kernel to repack, else NULL */
};

struct fit {
    struct span file; /* from the tree on, with whatever follows the external data */
    const void *tree; /* an aligned copy */
    struct fit_image *images;
    size_t image_count;
    struct fit_image **external; /* in the order of their data */
    size_t external_count;
};

/* A property of one or two cells. */
struct optional fit_number(const void *tree, int node, const char *name);
bool fit_has_string(const void *tree, int node, const char *name, const char *value);

/* Whether a node's name starts so: that is how U-Boot tells hashes from signatures. */
bool fit_is_named(const void *tree, int node, const char *prefix);

/* What an offset in the file is aligned to, as far as a loader might care: 4 to 4096. */
size_t fit_alignment_of(size_t offset);

/* Whether a signed node of a configuration covers a kernel that is repacked. */
bool fit_signature_covers_kernel(const struct fit *fit, int signature);

/* In hash.c. Appends the hash that a node's `algo` names, or returns false if that is unknown. */
bool fit_hash(const void *tree, int node, struct span data, struct bytes *value);

/* In rebuild.c. */
bool fit_rebuild(const struct layer *layer, const struct rebuilding *rebuilding, struct bytes *out);

#endif
