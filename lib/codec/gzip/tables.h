/* Deflate's Huffman codes (RFC 1951), and the tables that decode them. */
#ifndef LIB_CODEC_GZIP_TABLES_H
#define LIB_CODEC_GZIP_TABLES_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/codec/gzip/deflate.h"
#include "lib/codec/gzip/entry.h"

/* The symbols in the order of their codewords: those of n bits are at [end[n - 1], end[n]). */
struct huffman_code {
    uint32_t end[DEFLATE_MAX_CODE_BITS + 1];
    uint16_t symbols[DEFLATE_TOKEN_SYMBOLS + 2];
};

/* The loops reach the first two fields from `tokens`; block.c asserts their offsets. */
struct gzip_tables {
    uint32_t lengths[TABLED_LENGTHS];
    uint16_t distances[1 << DISTANCE_INDEX_BITS];
    uint16_t tokens[1 << TOKEN_INDEX_BITS];
    struct huffman_code token_code, distance_code;
};

/* What follows an entry's codes in `input`, at the top of a word. The entry takes 1 to 31 bits. */
static inline uint32_t entry_extra(uint32_t entry, uint32_t input)
{
    return input << (32 - (entry >> ENTRY_BITS_SHIFT));
}

static inline uint32_t entry_distance(uint32_t entry, uint32_t input)
{
    uint32_t head = entry >> ENTRY_HEAD_SHIFT << 30;

    return 1 + ((head | entry_extra(entry, input) >> 2) >> (entry & ENTRY_LOW_FIELD));
}

/* Fails, as zlib does, unless the code is complete, empty, or one codeword of one bit. */
bool huffman_sort(struct huffman_code *code, const uint16_t *lengths, uint32_t count);

/* The first `bits` bits of input, at most 12, that spell a codeword. */
uint32_t huffman_reverse(uint32_t codeword, uint32_t bits);

/* Fills in what is the same for every block. */
void gzip_start_tables(struct gzip_tables *tables);

/* `lengths` holds the code lengths of the token symbols, then those of the distance symbols. */
bool gzip_build_tables(struct gzip_tables *tables, const uint16_t *lengths, uint32_t token_count,
                       uint32_t distance_count);

#endif
