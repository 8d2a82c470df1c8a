/* What a token costs in a block: its bits, plus the decoder's cycles turned into bits. */
#ifndef HOST_CODEC_GZIP_PRICES_H
#define HOST_CODEC_GZIP_PRICES_H

#include <stdbool.h>

#include "host/codec/gzip/symbols.h"

/* The decoder's time, in cycles of a small core with one cache, such as an ARM926. */
enum {
    LITERAL_CYCLES = 11,
    MATCH_CYCLES = 38,          /* and one for each byte */
    SECOND_LOOK_UP_CYCLES = 25, /* for a match that is not short */
    MISS_CYCLES = 56,
    HALF_MISSED_DISTANCE = 3500, /* a source this far back is as often missed as not */
    BLOCK_CYCLES = 15000,        /* to read a header and build its tables */
};

struct prices {
    uint16_t literals[DEFLATE_END_OF_BLOCK];
    uint16_t matches[DEFLATE_DISTANCE_SYMBOLS][DEFLATE_MAX_LENGTH + 1];
};

/* The price of each symbol's codeword, if codewords could have fractions of a bit. */
void gzip_ideal_prices(const struct histogram *histogram, uint32_t codes[SYMBOLS]);

/* With `is_exact`, bits are those of the histogram's Huffman codes instead of the ideal. */
void gzip_set_prices(struct prices *prices, const struct histogram *histogram,
                     uint32_t cycles_per_bit, bool is_exact);

#endif
