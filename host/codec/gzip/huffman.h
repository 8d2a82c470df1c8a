/* Huffman codes, and estimates of what they achieve. */
#ifndef HOST_CODEC_GZIP_HUFFMAN_H
#define HOST_CODEC_GZIP_HUFFMAN_H

#include "host/codec/gzip/symbols.h"

enum { MAX_CODE_BITS = 12 };

/*
 * Gives the code lengths of the best complete code within `max_bits`, and 0 for unused symbols.
 * Bits beyond `quick_bits` count several times over.
 */
void gzip_code_lengths(const uint32_t *counts, uint32_t symbols, uint32_t quick_bits,
                       uint32_t max_bits, uint8_t *lengths);

/* The same for both codes of a block, whose quick bits are those of the decoder's indexes. */
void gzip_block_code_lengths(const struct histogram *histogram, uint8_t lengths[SYMBOLS]);

/* Binary logarithms are in units of 2^-LOG_BITS. */
enum { LOG_BITS = 16 };

/* Within 0.0002, for a value from 1 up. Integers give the same stream on every host. */
static inline uint32_t gzip_log2(uint32_t value)
{
    uint32_t whole = top_bit(value);
    uint32_t x = value << (31 - whole) << 1 >> (32 - LOG_BITS);
    /* log2(1 + x) is about x + x (1 - x) (0.4381 - 0.2367 x + 0.0803 x^2). */
    uint32_t factor = 28711 - ((15512 - (5263 * x >> LOG_BITS)) * x >> LOG_BITS);

    return (whole << LOG_BITS) + x + ((x * ((1 << LOG_BITS) - x) >> LOG_BITS) * factor >> LOG_BITS);
}

#endif
