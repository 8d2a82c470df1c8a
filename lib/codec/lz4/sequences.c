/* The stub picks one of its loops in assembly; the host has its own. */
#include "lib/codec/lz4/sequences.h"

#include <string.h>

#ifdef PIGGY_STUB

enum {
    /* A quick loop takes only sequences in which each length has at most one length byte. */
    MAX_LITERALS = LZ4_EXTENDED + LZ4_MORE_LENGTH - 1,
    MAX_MATCH = LZ4_LONG_MATCH + LZ4_MORE_LENGTH - 1,
    /* Token, length byte, literals, offset and length byte, and a copy that is too wide. */
    SEQUENCE_INPUT_SIZE = 2 + MAX_LITERALS + 3 + LZ4_COPY_WIDTH,
    SEQUENCE_OUTPUT_SIZE = MAX_LITERALS + MAX_MATCH,
    /* neon.S looks at in_stop after four short sequences, each a token, literals and an offset. */
    UNCHECKED_INPUT_SIZE = 4 * (1 + LZ4_EXTENDED - 1 + 2),
    /*
     * The most that neon.S writes between looks at out_stop: a match of 32 bytes for every 4 of a
     * piece that the checksum may have rounded up by a row, and then one long sequence.
     */
    PIECE_OUTPUT_SIZE =
        LZ4_COPY_WIDTH / 4 * (LZ4_PIECE_SIZE + CHECKSUM_ROW_SIZE + LZ4_OVERRUN) + MAX_MATCH,
};

_Static_assert(UNCHECKED_INPUT_SIZE + SEQUENCE_INPUT_SIZE <= LZ4_OVERRUN, "a loop reads too far");
/* Wherever the last piece ended, the scout reads at least one sequence of the next. */
_Static_assert(UNCHECKED_INPUT_SIZE + 2 * SEQUENCE_INPUT_SIZE <=
                       LZ4_NEON_PIECE_SIZE + LZ4_OVERRUN &&
                   LZ4_SCOUT_LEAD + SEQUENCE_INPUT_SIZE <= LZ4_OVERRUN,
               "the scout reads too far");
/* A sequence that a loop leaves is read again. In place, its literals must not overwrite it. */
_Static_assert(DECODE_SLACK - SEQUENCE_INPUT_SIZE >= 0, "the output comes too near the input");
_Static_assert(LZ4_NEON_PIECE_SIZE % CHECKSUM_ROW_SIZE == 0, "neon.S sums whole rows");
_Static_assert(offsetof(struct lz4_cursor, in) == 0 && offsetof(struct lz4_cursor, out) == 4 &&
                   offsetof(struct lz4_cursor, in_stop) == CURSOR_IN_STOP &&
                   offsetof(struct lz4_cursor, in_end) == CURSOR_IN_END &&
                   offsetof(struct lz4_cursor, out_stop) == CURSOR_OUT_STOP,
               "the assembly misplaces a field");

void lz4_run_bytes(struct lz4_cursor *cursor, const uint8_t *out_start);
void lz4_run_words(struct lz4_cursor *cursor, const uint8_t *out_start);
void lz4_run_words_preloading(struct lz4_cursor *cursor, const uint8_t *out_start);
void lz4_run_neon(struct lz4_cursor *cursor, struct checksum_state *state, uint32_t features);
void lz4_scout(const uint8_t *in, const uint8_t *out, const uint8_t *in_stop);

static void run_with_neon(struct lz4_cursor *cursor, struct decode_job *job)
{
    cursor->in_stop = job->checksum.next - LZ4_OVERRUN;
    cursor->out_stop = cursor->out + decode_piece(job, output_left(cursor) - PIECE_OUTPUT_SIZE);
    lz4_run_neon(cursor, &job->checksum.state, job->features);
    checksum_advance(&job->checksum, cursor->in_stop + LZ4_OVERRUN);
}

static void run_without_neon(struct lz4_cursor *cursor, const struct decode_job *job)
{
    cursor->out_stop = cursor->out_end - SEQUENCE_OUTPUT_SIZE;
    if (job->features & FEATURE_ONE_CACHE_LEVEL)
        lz4_scout(cursor->in, cursor->out, cursor->in_stop);
    if (!(job->features & FEATURE_UNALIGNED))
        lz4_run_bytes(cursor, job->out);
    else if (job->features & FEATURE_PRELOAD)
        lz4_run_words_preloading(cursor, job->out);
    else
        lz4_run_words(cursor, job->out);
}

void lz4_run(struct lz4_cursor *cursor, struct decode_job *job)
{
    if ((job->features & FEATURE_NEON) && cursor->out - job->out >= LZ4_MAX_OFFSET &&
        job->checksum.next <= cursor->in_end && output_left(cursor) > PIECE_OUTPUT_SIZE)
        run_with_neon(cursor, job);
    else if (output_left(cursor) > SEQUENCE_OUTPUT_SIZE)
        run_without_neon(cursor, job);
}

#else

void lz4_copy(uint8_t *to, const uint8_t *from, uint32_t size, uint32_t features)
{
    uint32_t done = 0;

    (void)features;
    do {
        memmove(to + done, from + done, LZ4_COPY_WIDTH / 2);
        done += LZ4_COPY_WIDTH / 2;
    } while (done < size);
}

void lz4_run(struct lz4_cursor *cursor, struct decode_job *job)
{
    struct lz4_cursor at = *cursor;

    while (at.in < at.in_stop) {
        const uint8_t *in = at.in + 1;
        uint32_t literals = *at.in >> 4;
        uint32_t length = (*at.in & LZ4_EXTENDED) + LZ4_MIN_MATCH;

        if (literals == LZ4_EXTENDED) {
            if (*in == LZ4_MORE_LENGTH)
                break;
            literals += *in++;
        }

        const uint8_t *next = in + literals + 2;
        uint32_t offset = next[-2] | (uint32_t)next[-1] << 8;

        if (length == LZ4_LONG_MATCH) {
            if (*next == LZ4_MORE_LENGTH)
                break;
            length += *next++;
        }
        if (offset < length || offset > (size_t)(at.out - job->out) + literals ||
            literals + length > output_left(&at))
            break;
        lz4_copy(at.out, in, literals, 0);
        at.out += literals;
        lz4_copy(at.out, at.out - offset, length, 0);
        at.out += length;
        at.in = next;
        decode_track(job, at.in, at.out);
    }
    *cursor = at;
}

#endif
