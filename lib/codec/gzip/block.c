#include "lib/codec/gzip/block.h"

#include <stddef.h>
#include <string.h>

enum {
    /* Output between two visits to the checksum, whose input should still be cached when read. */
    RUN_SIZE = 4096,
    /* A match of 3 bytes takes at most 48 bits, and a literal 15. */
    MAX_INPUT_PER_BYTE = 2,
    /* Input that a run reads beyond that: its last tokens, and two words ahead. */
    RUN_OVERSHOOT = 32,
    NO_SYMBOL = 0xffff,
};

enum outcome { MORE_TOKENS, END_OF_BLOCK, DAMAGED };

/* See loop.S. */
typedef uint32_t loop_function(struct gzip_cursor *cursor, const uint32_t *tokens,
                               const uint8_t *limit);
loop_function gzip_loop_aligned, gzip_loop_unaligned;
void gzip_copy_forward(uint8_t *to, const uint8_t *from, const uint8_t *to_end);

#ifdef PIGGY_STUB
_Static_assert(offsetof(struct gzip_cursor, position) == 4 &&
                   offsetof(struct gzip_cursor, out) == 8,
               "loop.S loads the cursor with one LDM");
#endif

/* The next 32 bits. */
static inline uint32_t peek(const struct gzip_cursor *cursor)
{
    const uint32_t *word = cursor->in + cursor->position / 32;

    return (uint32_t)(((uint64_t)word[1] << 32 | word[0]) >> cursor->position % 32);
}

static inline const uint8_t *unread(const struct gzip_cursor *cursor)
{
    return (const uint8_t *)cursor->in + cursor->position / 8;
}

/* Bit by bit, for the codes that the tables leave out. */
static inline uint32_t read_symbol(struct gzip_cursor *cursor, const struct huffman_code *code)
{
    uint32_t input = peek(cursor);
    uint32_t rank = 0; /* among the codewords of this many bits, and the prefixes after them */

    for (uint32_t bits = 1; bits <= DEFLATE_MAX_CODE_BITS; bits++, input >>= 1) {
        uint32_t first = code->end[bits - 1];

        rank = 2 * rank + (input & 1);
        if (first + rank < code->end[bits]) {
            cursor->position += bits;
            return code->symbols[first + rank];
        }
        rank -= code->end[bits] - first;
    }
    return NO_SYMBOL;
}

static inline uint32_t read_range(struct gzip_cursor *cursor, struct deflate_range range)
{
    uint32_t extra = peek(cursor) & ((1U << range.extra_bits) - 1);

    cursor->position += range.extra_bits;
    return range.base + extra;
}

/* The value of an entry that `input` selected. */
static inline uint32_t read_entry(struct gzip_cursor *cursor, uint32_t entry, uint32_t input)
{
    uint32_t all_bits = (uint8_t)entry;
    uint32_t code_bits = entry >> ENTRY_CODE_BITS_SHIFT & 15;

    cursor->position += all_bits;
    return (entry >> ENTRY_BASE_SHIFT) + ((input & ((1U << all_bits) - 1)) >> code_bits);
}

static inline enum outcome copy_match(const struct decode_job *job, struct gzip_cursor *cursor,
                                      uint32_t length, uint32_t distance)
{
    uint8_t *to = cursor->out;

    if (distance > (size_t)(to - job->out))
        return DAMAGED;
    cursor->out += length;
#ifndef PIGGY_STUB
    if (distance >= 8 || distance >= length) {
        for (; to < cursor->out; to += 8)
            memmove(to, to - distance, 8);
    }
#endif
    for (; to < cursor->out; to++)
        *to = *(to - distance);
    return MORE_TOKENS;
}

static inline enum outcome finish_match(const struct decode_job *job,
                                        const struct gzip_tables *tables,
                                        struct gzip_cursor *cursor, uint32_t length)
{
    uint32_t input = peek(cursor);
    uint32_t entry = tables->distances[input % (1U << DISTANCE_INDEX_BITS)];

    if (entry)
        return copy_match(job, cursor, length, read_entry(cursor, entry, input));

    uint32_t symbol = read_symbol(cursor, &tables->distance_code);

    if (symbol >= DEFLATE_DISTANCE_SYMBOLS)
        return DAMAGED;
    return copy_match(job, cursor, length, read_range(cursor, deflate_distance_range(symbol)));
}

/* Decodes a token, or the rest of a match if its `length` has been read. */
static inline enum outcome decode_token(const struct decode_job *job,
                                        const struct gzip_tables *tables,
                                        struct gzip_cursor *cursor, uint32_t length)
{
    if (!length) {
        uint32_t input = peek(cursor);
        uint32_t entry = tables->tokens[input % (1U << TOKEN_INDEX_BITS)];

        if (entry & ENTRY_LITERAL) {
            cursor->position += (uint8_t)entry;
            *cursor->out++ = (uint8_t)(entry >> ENTRY_BYTE_SHIFT);
            return MORE_TOKENS;
        }
        length = entry >> ENTRY_LENGTH_SHIFT & 15;
        if (length)
            return copy_match(job, cursor, length, read_entry(cursor, entry, input));
        if (entry >> ENTRY_CODE_BITS_SHIFT & 15)
            length = read_entry(cursor, entry, input);
    }
    if (!length) {
        uint32_t symbol = read_symbol(cursor, &tables->token_code);

        if (symbol < DEFLATE_END_OF_BLOCK) {
            *cursor->out++ = (uint8_t)symbol;
            return MORE_TOKENS;
        }
        if (symbol == DEFLATE_END_OF_BLOCK)
            return END_OF_BLOCK;
        if (symbol >= DEFLATE_TOKEN_SYMBOLS)
            return DAMAGED;
        length = read_range(cursor, deflate_length_range(symbol));
    }
    return finish_match(job, tables, cursor, length);
}

/* Decodes at least one token, and goes on until the output has passed `limit`. */
static enum outcome decode_run(struct decode_job *job, const struct gzip_tables *tables,
                               struct gzip_cursor *saved, const uint8_t *limit)
{
    struct gzip_cursor cursor = *saved; /* where stores to the output cannot alias it */
    enum outcome outcome;

    do {
        uint32_t length = 0;

#ifdef PIGGY_STUB
        /* Once a whole window is written no distance is too far, so the loops need not check. */
        if (cursor.out - job->out >= DEFLATE_WINDOW_SIZE) {
            *saved = cursor;
            length = job->features & FEATURE_UNALIGNED
                         ? gzip_loop_unaligned(saved, tables->tokens, limit)
                         : gzip_loop_aligned(saved, tables->tokens, limit);
            cursor = *saved;
            if (cursor.out > limit)
                return MORE_TOKENS;
        }
#endif
        outcome = decode_token(job, tables, &cursor, length);
        decode_track(job, unread(&cursor), cursor.out);
    } while (outcome == MORE_TOKENS && cursor.out <= limit);
    *saved = cursor;
    return outcome;
}

bool gzip_decode_block(struct decode_job *job, const struct gzip_tables *tables,
                       struct gzip_cursor *cursor)
{
    enum outcome outcome = MORE_TOKENS;

    for (;;) {
        ptrdiff_t in_left = job->in + job->in_size - unread(cursor);
        ptrdiff_t run = job->out + job->out_size - cursor->out;

        if (in_left <= 0 || run < 0)
            return false;
        if (outcome != MORE_TOKENS)
            return outcome == END_OF_BLOCK;
        if (run > RUN_SIZE)
            run = RUN_SIZE;
        if (run > in_left / MAX_INPUT_PER_BYTE)
            run = in_left / MAX_INPUT_PER_BYTE;
        checksum_cover(&job->checksum, unread(cursor) + run * MAX_INPUT_PER_BYTE + RUN_OVERSHOOT);
        outcome = decode_run(job, tables, cursor, cursor->out + run);
    }
}

bool gzip_copy_block(struct decode_job *job, uint32_t size, struct gzip_cursor *cursor)
{
    const uint8_t *from = unread(cursor);
    uint8_t *to = cursor->out;

    if (size > (size_t)(job->in + job->in_size - from) ||
        size > (size_t)(job->out + job->out_size - to))
        return false;
    checksum_cover(&job->checksum, from + size);
    decode_track(job, from, to);
    cursor->position += 8 * size;
    cursor->out += size;
#ifdef PIGGY_STUB
    gzip_copy_forward(to, from, cursor->out);
#else
    memmove(to, from, size);
#endif
    return true;
}
