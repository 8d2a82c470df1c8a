/* The stub picks one of its loops in assembly; the host has its own. */
#include "lib/codec/lz4/sequences.h"

#include <string.h>

#ifdef PIGGY_STUB

enum {
    /* The most that arm.S writes for one sequence: each length has at most one length byte. */
    SEQUENCE_OUTPUT_SIZE = 2 * (LZ4_LONG_MATCH + LZ4_MORE_LENGTH),
    /*
     * The most that neon.S writes between looks at out_stop: 32 bytes for 4, from a piece that
     * the checksum may have rounded up by a row, and then one long match.
     */
    PIECE_OUTPUT_SIZE = 8 * (LZ4_PIECE_SIZE + 128 + LZ4_OVERRUN) + SEQUENCE_OUTPUT_SIZE,
};

_Static_assert(offsetof(struct lz4_cursor, in_stop) == CURSOR_IN_STOP &&
                   offsetof(struct lz4_cursor, in_end) == CURSOR_IN_END &&
                   offsetof(struct lz4_cursor, out_stop) == CURSOR_OUT_STOP &&
                   offsetof(struct lz4_cursor, out_end) == CURSOR_OUT_END,
               "the assembly misplaces a field");

void lz4_run_bytes(struct lz4_cursor *cursor, const uint8_t *out_start);
void lz4_run_words(struct lz4_cursor *cursor, const uint8_t *out_start);
bool lz4_run_neon(struct lz4_cursor *cursor, struct checksum_state *state);

static bool run_with_neon(struct lz4_cursor *cursor, struct checksum_pass *checksum)
{
    cursor->in_stop = checksum->next - LZ4_OVERRUN;
    cursor->out_stop = cursor->out_end - PIECE_OUTPUT_SIZE;

    bool is_well_formed = lz4_run_neon(cursor, &checksum->state);

    checksum_advance(checksum, cursor->in_stop + LZ4_OVERRUN);
    return is_well_formed;
}

bool lz4_run(struct lz4_cursor *cursor, struct decode_job *job)
{
    if ((job->features & FEATURE_NEON) && cursor->out - job->out >= LZ4_MAX_OFFSET &&
        job->checksum.next <= cursor->in_end && output_left(cursor) > PIECE_OUTPUT_SIZE)
        return run_with_neon(cursor, &job->checksum);
    if (output_left(cursor) > SEQUENCE_OUTPUT_SIZE) {
        cursor->out_stop = cursor->out_end - SEQUENCE_OUTPUT_SIZE;
        if (job->features & FEATURE_UNALIGNED)
            lz4_run_words(cursor, job->out);
        else
            lz4_run_bytes(cursor, job->out);
    }
    return true;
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

bool lz4_run(struct lz4_cursor *cursor, struct decode_job *job)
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
    return true;
}

#endif
