#include "host/codec/gzip/huffman.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "lib/codec/gzip/entry.h"

enum { SYMBOL_BITS = 9, MAX_ITEMS = 2 * DEFLATE_TOKEN_SYMBOLS };
/*
 * A codeword that the decoder's tables lack takes it some 300 cycles. At this weight only symbols
 * that occur once or twice in 20000 tokens get one, and leave their room in the code to others.
 */
enum { SLOW_BIT_WEIGHT = 5 };

static int compare_leaves(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;

    return (first > second) - (first < second);
}

/* A leaf is a count above a symbol. Gives at least two, rarest first, and returns how many. */
static uint32_t sort_leaves(const uint32_t *counts, uint32_t symbols, uint32_t *leaves)
{
    uint32_t used = 0;

    for (uint32_t symbol = 0; symbol < symbols; symbol++) {
        if (counts[symbol])
            leaves[used++] = counts[symbol] << SYMBOL_BITS | symbol;
    }
    for (uint32_t symbol = 0; used < 2; symbol++) {
        if (!counts[symbol])
            leaves[used++] = symbol;
    }
    qsort(leaves, used, sizeof *leaves, compare_leaves);
    return used;
}

/*
 * Package-merge: a level for each bit, from the last, lists, lightest first, the leaves and the
 * pairs of items of the level below. The code is the first 2n - 2 items of the top level, and a
 * symbol's length is the number of times that its leaf occurs in them.
 */
void gzip_code_lengths(const uint32_t *counts, uint32_t symbols, uint32_t quick_bits,
                       uint32_t max_bits, uint8_t *lengths)
{
    uint32_t leaves[DEFLATE_TOKEN_SYMBOLS];
    uint32_t used = sort_leaves(counts, symbols, leaves);
    uint32_t weights[2][MAX_ITEMS] = {0};
    bool is_leaf[MAX_CODE_BITS][MAX_ITEMS] = {0};

    for (uint32_t level = 0, pairs = 0; level < max_bits; level++, pairs = (used + pairs) / 2) {
        const uint32_t *pair = weights[(level + 1) % 2], *end = pair + 2 * (size_t)pairs;
        uint32_t factor = max_bits - level > quick_bits ? SLOW_BIT_WEIGHT : 1;

        for (uint32_t item = 0, leaf = 0; item < used + pairs; item++) {
            uint32_t leaf_weight =
                leaf < used ? (leaves[leaf] >> SYMBOL_BITS) * factor : UINT32_MAX;
            uint32_t pair_weight = pair < end ? pair[0] + pair[1] : UINT32_MAX;

            is_leaf[level][item] = leaf_weight <= pair_weight;
            weights[level % 2][item] = is_leaf[level][item] ? leaf_weight : pair_weight;
            leaf += is_leaf[level][item];
            pair += is_leaf[level][item] ? 0 : 2;
        }
    }
    memset(lengths, 0, symbols);
    for (uint32_t level = max_bits, items = 2 * used - 2; level-- > 0;) {
        uint32_t leaf = 0;

        for (uint32_t item = 0; item < items; item++) {
            if (is_leaf[level][item])
                lengths[leaves[leaf++] % (1U << SYMBOL_BITS)]++;
        }
        items = 2 * (items - leaf);
    }
}

void gzip_block_code_lengths(const struct histogram *histogram, uint8_t lengths[SYMBOLS])
{
    gzip_code_lengths(histogram->counts, DEFLATE_TOKEN_SYMBOLS, TOKEN_INDEX_BITS, MAX_CODE_BITS,
                      lengths);
    gzip_code_lengths(histogram->counts + FIRST_DISTANCE, DEFLATE_DISTANCE_SYMBOLS,
                      DISTANCE_INDEX_BITS, MAX_CODE_BITS, lengths + FIRST_DISTANCE);
}
