/* The frame, and the sequences that the quick loops leave: the rare ones and those at the edges. */
#include "lib/codec/lz4/lz4.h"

#include "lib/codec/lz4/sequences.h"

static uint32_t min(size_t a, size_t b)
{
    return (uint32_t)(a < b ? a : b);
}

static bool read_number(struct lz4_cursor *cursor, uint32_t size, uint32_t *number)
{
    if (input_left(cursor) < size)
        return false;
    *number = 0;
    for (uint32_t i = 0; i < size; i++)
        *number |= (uint32_t)*cursor->in++ << 8 * i;
    return true;
}

/* Adds its length bytes to half a token. A block is too short for them to overflow. */
static bool read_length(struct lz4_cursor *cursor, uint32_t *length)
{
    for (bool more = *length == LZ4_EXTENDED; more; cursor->in++) {
        if (cursor->in == cursor->in_end)
            return false;
        *length += *cursor->in;
        more = *cursor->in == LZ4_MORE_LENGTH;
    }
    return true;
}

static void copy_literals(struct lz4_cursor *cursor, struct decode_job *job, uint32_t length)
{
    while (length > 0) {
        uint32_t size = min(length, LZ4_PIECE_SIZE);

        checksum_cover(&job->checksum, cursor->in + size);
        lz4_copy(cursor->out, cursor->in, size, job->features);
        cursor->in += size;
        cursor->out += size;
        length -= size;
        decode_pause(job, cursor->out);
    }
}

static void copy_match(uint8_t *out, uint32_t offset, uint32_t length, uint32_t features)
{
    const uint8_t *from = out - offset;
    uint32_t distance = offset;

    /* A pattern repeats at any multiple of its period. */
    while (distance < LZ4_COPY_WIDTH)
        distance *= 2;

    uint32_t head = min(length, distance - offset);

    for (uint32_t i = 0; i < head; i++)
        out[i] = from[i];
    lz4_copy(out + head, from, length - head, features);
}

static bool decode_sequence(struct lz4_cursor *cursor, struct decode_job *job)
{
    uint32_t token = *cursor->in++;
    uint32_t length = token >> 4;
    uint32_t offset;

    if (!read_length(cursor, &length) || length > input_left(cursor) ||
        length > output_left(cursor))
        return false;
    copy_literals(cursor, job, length);
    decode_track(job, cursor->in, cursor->out);
    if (cursor->in == cursor->in_end)
        return true;

    length = token & LZ4_EXTENDED;
    if (!read_number(cursor, 2, &offset) || !read_length(cursor, &length))
        return false;
    length += LZ4_MIN_MATCH;
    if (offset == 0 || offset > (size_t)(cursor->out - job->out) || length > output_left(cursor))
        return false;
    checksum_cover(&job->checksum, cursor->in);
    for (uint32_t size; length > 0; length -= size) {
        size = decode_piece(job, length);
        copy_match(cursor->out, offset, size, job->features);
        cursor->out += size;
        decode_pause(job, cursor->out);
    }
    decode_track(job, cursor->in, cursor->out);
    return cursor->in < cursor->in_end; /* a block ends with literals */
}

static bool decode_block(struct lz4_cursor *cursor, struct decode_job *job)
{
    cursor->in_stop = cursor->in;
    while (cursor->in < cursor->in_end) {
        if (cursor->in >= cursor->in_stop && input_left(cursor) > LZ4_OVERRUN) {
            cursor->in_stop = cursor->in + min(input_left(cursor) - LZ4_OVERRUN, LZ4_PIECE_SIZE);
            checksum_cover(&job->checksum, cursor->in_stop + LZ4_OVERRUN);
        }
        if (cursor->in < cursor->in_stop) {
            lz4_run(cursor, job);
            decode_pause(job, cursor->out);
            if (cursor->in >= cursor->in_stop)
                continue;
        }
        if (!decode_sequence(cursor, job))
            return false;
    }
    return true;
}

bool lz4_decode(struct decode_job *job)
{
    const uint8_t *end = job->in + job->in_size;
    struct lz4_cursor cursor = {
        .in = job->in, .out = job->out, .in_end = end, .out_end = job->out + job->out_size};
    uint32_t word;

    if (!read_number(&cursor, sizeof word, &word) || word != LZ4_LEGACY_MAGIC)
        return false;
    while (cursor.in < end) {
        if (!read_number(&cursor, sizeof word, &word) || word > input_left(&cursor) ||
            word > LZ4_MAX_PACKED_BLOCK_SIZE)
            return false;
        cursor.in_end = cursor.in + word;
        if (!decode_block(&cursor, job))
            return false;
        cursor.in_end = end;
    }
    return cursor.out == cursor.out_end;
}
