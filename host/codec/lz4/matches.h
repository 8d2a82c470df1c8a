/* Finds matches with a binary tree over the window, the newest position at the root. */
#ifndef HOST_CODEC_LZ4_MATCHES_H
#define HOST_CODEC_LZ4_MATCHES_H

#include "host/util/bytes.h"
#include "lib/codec/lz4/lz4.h"

enum {
    MAX_VISITS = 128, /* to nodes, on one way down the tree */
    MAX_MATCHES = MAX_VISITS,
    SORTED_LENGTH = 256, /* the tree does not tell longer strings apart */
    HASH_BITS = 16,
    /* The output of the last three or four sequences, whose stores may still be under way. */
    FRESH_OUTPUT = 48,
};

struct match {
    uint32_t length;
    uint32_t offset;
};

/* Starts out zeroed, but for `block`. Positions are stored plus WINDOW, so 0 is out of reach. */
struct match_finder {
    struct span block;
    uint32_t roots[1 << HASH_BITS];
    uint32_t children[LZ4_MAX_OFFSET + 1][2];
};

/*
 * Adds `position`, which has at least four bytes after it and follows all added before. Stores
 * the nearest match of each length in fresh output, then likewise in older output, and returns how
 * many.
 */
size_t matches_find(struct match_finder *finder, uint32_t position, struct match *matches);

#endif
