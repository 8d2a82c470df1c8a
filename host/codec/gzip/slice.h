/* A slice is a piece of the Image that one thread encodes. Its matches may reach before it. */
#ifndef HOST_CODEC_GZIP_SLICE_H
#define HOST_CODEC_GZIP_SLICE_H

#include "host/codec/gzip/symbols.h"
#include "host/util/bytes.h"

/* No byte costs 32 bits, so the price of a slice stays below 2^20 * 32 * BIT = 2^31. */
enum { SLICE_SIZE = 1 << 20 };
/* Blocks start out as segments of this size. */
enum { SEGMENT_SIZE = 2048, MAX_BLOCKS = SLICE_SIZE / SEGMENT_SIZE };

/* The tokens from `start` up to the next block's, which share their Huffman codes. */
struct block {
    uint32_t start;
    struct histogram histogram;
};

struct slice {
    const uint8_t *data;
    uint32_t size;
    uint32_t history;        /* bytes of the window before `data` */
    uint32_t cycles_per_bit; /* the decoder's time that is worth a bit of the stream */

    /* Tokens: for each position in turn its matches, each longer than the last. */
    struct bytes matches;
    uint8_t *match_counts;

    /* The parse is the token at position 0, then the one after its length, and so on. */
    token *tokens;
    struct block blocks[MAX_BLOCKS + 1]; /* after the last is one that starts at `size` */
    uint32_t block_count;
};

/* matches.c */
void gzip_find_matches(struct slice *slice);

/* parse.c. The second prices tokens by the blocks' histograms, which it leaves out of date. */
void gzip_parse_lazily(struct slice *slice);
void gzip_parse(struct slice *slice, bool is_last);

/* split.c. The first makes new blocks; the second improves them; the third only updates them. */
void gzip_split(struct slice *slice);
void gzip_move_borders(struct slice *slice);
void gzip_count_symbols(struct slice *slice);

/* write.c. Appends whole bytes. */
void gzip_write(const struct slice *slice, bool is_last, struct bytes *stream);

#endif
