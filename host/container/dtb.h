/* Device trees at any alignment, alone or one after another. */
#ifndef HOST_CONTAINER_DTB_H
#define HOST_CONTAINER_DTB_H

#include "host/util/bytes.h"

bool dtb_recognise(struct span data);

/* Returns a sound, aligned copy of the tree that starts `data`, to be freed; or fails with NULL. */
void *dtb_copy(struct span data);

/* The size of that tree as the stub takes it, whose checks are not libfdt's; or fails with 0. */
uint32_t dtb_size_to_stub(struct span data);

/* A property that is a string, or else "". The node may be negative. */
const char *dtb_string(const void *tree, int node, const char *name);

/*
 * Takes the tree that starts `*trees`, and any padding between it and the next one. A tree that is
 * cut short takes all that is left. Returns false if no tree is there.
 */
bool dtb_next(struct span *trees, struct span *tree);

/* The trees that start `data`, without what follows the last. */
struct span dtb_run(struct span data);

/* Fails unless every tree is sound. */
bool dtb_check_all(struct span trees);

/* How many bytes at the start of `data` are 0x00 or 0xff, as in unused flash. */
size_t padding_size(struct span data);

#endif
