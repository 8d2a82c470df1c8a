/* The quick loops over a block's sequences. A sequence is a token, literals, and a match. */
#ifndef LIB_CODEC_LZ4_SEQUENCES_H
#define LIB_CODEC_LZ4_SEQUENCES_H

#include "lib/codec/lz4/lz4.h"

/* Offsets in struct lz4_cursor, which starts with `in` and `out`. sequences.c asserts them. */
#define CURSOR_IN_STOP 8
#define CURSOR_IN_END 12
#define CURSOR_OUT_STOP 16

/* Input is summed and then decoded in pieces, which should take little of the L1 cache. */
#define LZ4_PIECE_SIZE 512
/*
 * The NEON loop starts a piece in a few cycles, so it takes smaller ones. Caches replace lines at
 * random, and fewer of those that the scout has preloaded are then gone again before their turn.
 */
#define LZ4_NEON_PIECE_SIZE 256
/* The NEON loop stops on average this far past in_stop, so the scout goes as far. */
#define LZ4_SCOUT_LEAD 16
/* How far past in_stop a quick loop or the scout may read. sequences.c has the arithmetic. */
#define LZ4_OVERRUN 512

#define LZ4_COPY_WIDTH 32

#ifndef __ASSEMBLER__

#include <stddef.h>

/* Always at a token between calls. */
struct lz4_cursor {
    const uint8_t *in;
    uint8_t *out;
    const uint8_t *in_stop; /* LZ4_OVERRUN or more before in_end, and before unsummed input */
    const uint8_t *in_end;  /* of the block */
    const uint8_t *out_stop;
    const uint8_t *out_end;
};

static inline size_t input_left(const struct lz4_cursor *cursor)
{
    return (size_t)(cursor->in_end - cursor->in);
}

static inline size_t output_left(const struct lz4_cursor *cursor)
{
    return (size_t)(cursor->out_end - cursor->out);
}

/*
 * Decodes until in_stop, or until a sequence that it leaves to the caller: one that is rare,
 * malformed, or near the end of the output. It may sum further pieces, and then moves in_stop.
 */
void lz4_run(struct lz4_cursor *cursor, struct decode_job *job);

/*
 * Copies forwards, in steps of up to LZ4_COPY_WIDTH: `from` is at least that far from `to`. It may
 * copy one step too many.
 */
void lz4_copy(uint8_t *to, const uint8_t *from, uint32_t size, uint32_t features);

#endif
#endif
