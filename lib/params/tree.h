/* Reading and editing device trees. All but tree_scan need a tree that it accepted. */
#ifndef LIB_PARAMS_TREE_H
#define LIB_PARAMS_TREE_H

#include <stddef.h>

#include "lib/params/params.h"
#include "lib/plan/layout.h"

enum {
    TREE_HEADER_SIZE = 40,
    MAX_TREE_SIZE = 2 << 20,      /* the kernel maps no more... */
    MAX_LPAE_TREE_SIZE = 4 << 20, /* ...unless it uses LPAE */
    /* Two nodes and six properties with their names, and 16 banks of 16 bytes. */
    TREE_EDIT_GROWTH = 640,
    MAX_DEVICE_DEPTH = 12,
};

/* A node is its offset in the structure block, as in libfdt; negative if it is absent. */
struct tree_index {
    int chosen, reserved_memory;
    /* Memory nodes lie among the root's children from the first to the last of these. */
    int first_typed, last_typed;
    uint32_t structure_size; /* the true one, with the end token */
    uint32_t packed_size;    /* of the tree without gaps or padding */
    uint32_t growth;         /* the most that tree_edit adds, beyond the length of new lines */
};

/* Params that have passed tree_scan or atags_size. The index is that of a tree. */
struct scanned_params {
    struct params params;
    struct tree_index index;
};

/* Whether a word-aligned header has a tree's magic. */
bool tree_is_likely(const void *header);

/* Clears that magic. */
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

enum tree_step { TO_NEXT_SIBLING, TO_FIRST_CHILD };

/* Negative if there is none. */
int tree_next_node(const void *tree, int node, enum tree_step step);

/* The child whose name, with or without its unit address, is these bytes; or negative. */
int tree_subnode(const void *tree, int parent, const char *name, size_t length);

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

/* That address for nodes[depth], given the nodes from the root down. `depth` is 1 or more. */
bool tree_device_address(const void *tree, const int *nodes, int depth, uint32_t *addr);

bool tree_is_enabled(const void *tree, int node);

/* Steps through /memreserve/, starting from NULL. Returns the entry, or NULL after the last. */
uint8_t *tree_next_reservation(void *tree, uint8_t *entry, struct range *range);

/* Whether a /memreserve/ entry is the one that loaders add for an initrd or for the tree. */
bool tree_is_own_reservation(struct range entry, struct range owner);

/*
 * Edits the tree, which now lies at params->range. If that is larger than the tree, the tree
 * becomes a regular one of version 17 that fills it; otherwise only the initrd's pointers may
 * change.
 */
bool tree_edit(const struct params *params, const struct edits *edits);

/*
 * Takes the spare room out of a tree that has grown from `old_size`. Returns false if the kernel
 * would now map only a part of it.
 */
bool tree_pack(void *tree, uint32_t old_size);

/* Adds a string to /chosen of an edited tree, if its range and what the kernel maps have room. */
bool tree_add_note(const struct params *params, const char *name, const char *text);

#endif
