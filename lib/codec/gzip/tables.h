/* Deflate's Huffman codes (RFC 1951), and the tables that decode them. */
#ifndef LIB_CODEC_GZIP_TABLES_H
#define LIB_CODEC_GZIP_TABLES_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/codec/gzip/entry.h"

enum {
    DEFLATE_MAX_CODE_BITS = 15,
    DEFLATE_END_OF_BLOCK = 256,
    DEFLATE_FIRST_LENGTH = 257,
    DEFLATE_TOKEN_SYMBOLS = 286, /* the fixed codes each have two more, which may not be used */
    DEFLATE_DISTANCE_SYMBOLS = 30,
    DEFLATE_MIN_LENGTH = 3,
    DEFLATE_MAX_LENGTH = 258,
    DEFLATE_WINDOW_SIZE = 32768,
};

/* The values that a length or distance symbol stands for. */
struct deflate_range {
    uint32_t base, extra_bits;
};

static inline struct deflate_range deflate_length_range(uint32_t symbol)
{
    uint32_t rank = symbol - DEFLATE_FIRST_LENGTH;

    if (symbol == DEFLATE_TOKEN_SYMBOLS - 1)
        return (struct deflate_range){DEFLATE_MAX_LENGTH, 0};
    if (rank < 4)
        return (struct deflate_range){DEFLATE_MIN_LENGTH + rank, 0};
    return (struct deflate_range){DEFLATE_MIN_LENGTH + ((4 + rank % 4) << (rank / 4 - 1)),
                                  rank / 4 - 1};
}

static inline struct deflate_range deflate_distance_range(uint32_t symbol)
{
    if (symbol < 2)
        return (struct deflate_range){1 + symbol, 0};
    return (struct deflate_range){1 + ((2 + symbol % 2) << (symbol / 2 - 1)), symbol / 2 - 1};
}

/* The symbols in the order of their codewords: those of n bits are at [end[n - 1], end[n]). */
struct huffman_code {
    uint32_t end[DEFLATE_MAX_CODE_BITS + 1];
    uint16_t symbols[DEFLATE_TOKEN_SYMBOLS + 2];
};

/* A token is a literal, a match or the end of the block. */
struct gzip_tables {
    uint32_t distances[1 << DISTANCE_INDEX_BITS]; /* loop.S finds these just below `tokens` */
    uint32_t tokens[1 << TOKEN_INDEX_BITS];
    struct huffman_code token_code, distance_code;
};

/* Fails, as zlib does, unless the code is complete, empty, or one codeword of one bit. */
bool huffman_sort(struct huffman_code *code, const uint16_t *lengths, uint32_t count);

/* The first `bits` bits of input, at most 12, that spell a codeword. */
uint32_t huffman_reverse(uint32_t codeword, uint32_t bits);

/* `lengths` holds the code lengths of the token symbols, then those of the distance symbols. */
bool gzip_build_tables(struct gzip_tables *tables, const uint16_t *lengths, uint32_t token_count,
                       uint32_t distance_count);

#endif
