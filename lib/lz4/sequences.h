/* The loops that decode a block. A sequence is a token, literals, and a match. */
#ifndef LIB_LZ4_SEQUENCES_H
#define LIB_LZ4_SEQUENCES_H

#include "lib/lz4/lz4.h"

enum {
    /*
     * How far past in_stop a quick loop may read, but for the length bytes of a match: four short
     * sequences of 17 bytes, one of 274, and a copy that is 32 bytes too wide.
     */
    LZ4_OVERRUN = 384,
    LZ4_COPY_WIDTH = 32,
};

/* Always at a token between calls. neon.S knows this layout. */
struct lz4_cursor {
    const uint8_t *in;
    uint8_t *out;
    const uint8_t *in_stop;
    const uint8_t *in_end; /* of the block */
    const uint8_t *out_stop;
    const uint8_t *out_end;
    bool has_many_literals; /* as the last piece had */
};

/*
 * The quick loops decode sequences that start before in_stop, which lies LZ4_OVERRUN or more
 * before in_end. They stop early at one that they leave to the caller, rare or malformed.
 */
void lz4_run(struct lz4_cursor *cursor, struct decode_job *job);

/*
 * For a cursor at least LZ4_MAX_OFFSET into the output. Only matches of over 32 bytes look at
 * out_stop. Both return false for a malformed one. The wide loop suits longer runs of literals.
 */
bool lz4_run_neon_narrow(struct lz4_cursor *cursor);
bool lz4_run_neon_wide(struct lz4_cursor *cursor);

/* These copy forwards, in steps of up to LZ4_COPY_WIDTH: `from` is at least that far from `to`. */
void lz4_copy(uint8_t *to, const uint8_t *from, uint32_t size, uint32_t features);
void lz4_copy_neon(uint8_t *to, const uint8_t *from, uint32_t size);

#endif
