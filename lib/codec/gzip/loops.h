/*
 * The loops in assembly that decode tokens on the target. Assembly includes this file too, and
 * block.c asserts its offsets.
 */
#ifndef LIB_CODEC_GZIP_LOOPS_H
#define LIB_CODEC_GZIP_LOOPS_H

#include "lib/codec/gzip/entry.h"

/* In struct gzip_tables, from `tokens`. */
#define LENGTHS_OFFSET (-624)
#define DISTANCES_OFFSET (-512)

/* A loop is asked for at most this much output at a time. */
#define RUN_SIZE 2048

/* Bytes ahead of the output and the input at which lines are fetched: by a load, or by PLD. */
#define OUTPUT_TOUCH 32
#define OUTPUT_PREFETCH 128
#define INPUT_PREFETCH 96

/* Past its limit a loop may decode three short tokens and a long one, then prefetch. */
#define LOOP_OVERSHOOT (3 * SHORT_MATCH_MAX_LENGTH + 258 + OUTPUT_PREFETCH)

/* The batch loop queues matches, and prefetches the source of each this many matches early. */
#define QUEUED_MATCH_SIZE 12
#define QUEUE_LOOKAHEAD 8
/* Matches have three bytes or more, and at most four follow the last check of the limit. */
#define QUEUE_LENGTH (RUN_SIZE / 3 + 4 + QUEUE_LOOKAHEAD)

#ifndef __ASSEMBLER__
#include <stdint.h>

struct gzip_cursor {
    const uint32_t *in;
    uint32_t position; /* in bits from `in` */
    uint8_t *out;
};

/*
 * Decodes until the output has passed `limit`, or up to an entry that is left to C. Returns the
 * length of the match if that entry is a distance, and otherwise 0. Checks no distance, so it needs
 * a whole window of output behind it. Touches at most LOOP_OVERSHOOT bytes past `limit`, and
 * writes less than 20 past what it has decoded. `queue` is room for QUEUE_LENGTH matches.
 */
typedef uint32_t gzip_loop(struct gzip_cursor *cursor, const uint16_t *tokens, const uint8_t *limit,
                           uint32_t *queue);
gzip_loop gzip_loop_bytes, gzip_loop_words, gzip_loop_batch;

/* See copy.S. */
void gzip_copy_forward(uint8_t *to, const uint8_t *from, const uint8_t *to_end);
void gzip_fill(uint32_t *to, uint32_t word, const uint8_t *to_end);
#endif

#endif
