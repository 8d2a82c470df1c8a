/* Reading and editing device trees. Everything but tree_scan needs a tree that it accepted. */
#ifndef LIB_PARAMS_TREE_H
#define LIB_PARAMS_TREE_H

#include "lib/params/params.h"
#include "lib/plan/layout.h"

enum {
    TREE_HEADER_SIZE = 40,
    MAX_TREE_SIZE = 2 << 20, /* the kernel maps no more */
    /* Two nodes and six properties with their names, 16 banks of 16 bytes, and the stamp. */
    TREE_EDIT_GROWTH = 640,
    MAX_MEMORY_NODES = RANGE_SET_CAPACITY,
};

/* The root's children that matter to a boot are libfdt offsets, negative if absent. */
struct tree_index {
    int chosen, reserved_memory;
    uint32_t growth; /* the most that tree_edit adds, beyond the length of a new command line */
    uint32_t memory_count;
    int memory[MAX_MEMORY_NODES];
};

/* Params that have passed tree_scan or atags_size. The index is that of a tree. */
struct scanned_params {
    struct params params;
    struct tree_index index;
};

/* Whether a word-aligned header has a tree's magic or, if that is damaged, its versions. */
bool tree_is_likely(const void *header);

/* Clears the first TREE_ALIGNMENT bytes, after which the header is not likely a tree's. */
void tree_wipe(void *header);

/*
 * Checks the structure of a word-aligned tree of at most `limit` bytes, and fills `index`.
 * Returns the tree's size, or 0 if it is broken.
 */
uint32_t tree_scan(const void *tree, uint32_t limit, struct tree_index *index);

void tree_read(const void *tree, const struct tree_index *index, struct facts *facts);

/* Passes the tree's reservations on, but for those of the layout's initrd and of the tree. */
void tree_reserve(const struct params *params, const struct tree_index *index,
                  struct layout *layout);

/* A child of the root; negative if there is none. */
int tree_child(const void *tree, const char *name);

/* Properties of a node, which may be negative. An absent one is NULL, of size 0. */
const void *tree_property(const void *tree, int node, const char *name, int *size);
const char *tree_string(const void *tree, int node, const char *name);
uint32_t tree_word(const void *tree, int node, const char *name, uint32_t otherwise);

/* A big-endian number of any count of cells; only the last two count. */
uint64_t tree_number(const void *cells, uint32_t count);

/*
 * The node at an absolute path, which a colon may end, and the first address in its `reg` as the
 * CPU sees it, through every bus's `ranges`. Negative if it is absent, disabled or unmapped.
 */
int tree_find_device(const void *tree, const char *path, uint32_t *addr);

/* Steps through /memreserve/, starting from NULL. Returns the entry, or NULL after the last. */
uint8_t *tree_next_reservation(void *tree, uint8_t *entry, struct range *range);

/* Whether a /memreserve/ entry is the one that loaders add for an initrd or for the tree. */
bool tree_is_own_reservation(struct range entry, struct range owner);

/*
 * Edits the tree, which now lies at params->range. If that is larger than the tree, the tree
 * grows to fill it and is stamped; otherwise only the initrd's pointers may change.
 */
bool tree_edit(const struct params *params, const struct edits *edits);

/* Whether an earlier boot of ours left this tree at this address. */
bool tree_is_stamped(const struct params *params);

#endif
