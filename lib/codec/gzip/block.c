#include "lib/codec/gzip/block.h"

#include <stddef.h>
#include <string.h>

enum {
    /* A match of 3 bytes takes at most 48 bits, and a literal 15. */
    MAX_INPUT_PER_BYTE = 2,
    /* gzip_copy_forward needs its source and its destination this far apart. */
    COPY_DISTANCE = 20,
    NO_SYMBOL = 0xffff,
};

enum outcome { MORE_TOKENS, END_OF_BLOCK, DAMAGED };

#ifdef PIGGY_STUB
#define FROM_TOKENS(field)                                                                         \
    ((int)offsetof(struct gzip_tables, field) - (int)offsetof(struct gzip_tables, tokens))
_Static_assert(FROM_TOKENS(lengths) == LENGTHS_OFFSET && FROM_TOKENS(distances) == DISTANCES_OFFSET,
               "the loops reach the other tables from `tokens`");
_Static_assert(ENTRY_MATCH == 1 << (ENTRY_BITS_SHIFT - 1) && ENTRY_LENGTH_FIELD <= 0xff &&
                   DISTANCE_INDEX_BITS == 8,
               "the loops test ENTRY_MATCH in the carry flag, which only ANDS of a byte keeps, "
               "and take a distance's index with UXTB");
_Static_assert(LOOP_OVERSHOOT <= DECODE_SLACK, "a loop may touch bytes outside the output");
_Static_assert(offsetof(struct gzip_cursor, position) == 4 &&
                   offsetof(struct gzip_cursor, out) == 8,
               "the loops load the cursor with one LDM");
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

/*
 * Sums the input that has just been read, while it is cached, and any that output up to
 * `written_end` could overwrite.
 */
static void sum_input(struct decode_job *job, const uint8_t *read_end, const uint8_t *out,
                      const uint8_t *written_end)
{
    uintptr_t at_risk = (uintptr_t)written_end + DECODE_SLACK;

    if ((uintptr_t)out < (uintptr_t)job->in + job->in_size && at_risk > (uintptr_t)read_end)
        read_end += at_risk - (uintptr_t)read_end;
    checksum_cover(&job->checksum, read_end);
}

static inline uint8_t *copy_bytes(uint8_t *to, const uint8_t *end, uint32_t distance)
{
    for (; to < end; to++)
        *to = *(to - distance);
    return to;
}

/* May write up to 32 bytes too many. */
static inline void copy_match(uint8_t *to, const uint8_t *end, uint32_t distance)
{
#ifdef PIGGY_STUB
    /* What repeats at one distance also repeats at its multiples, once enough is written. */
    if (end - to >= 4 * COPY_DISTANCE) {
        if (distance == 1 || distance == 2 || distance == 4) {
            to = copy_bytes(to, to + 4 + -(uintptr_t)to % 4, distance);
            gzip_fill((uint32_t *)to, ((uint32_t *)to)[-1], end);
            return;
        }
        for (; distance < COPY_DISTANCE; distance *= 2)
            to = copy_bytes(to, to + distance, distance);
        gzip_copy_forward(to, to - distance, end);
        return;
    }
#else
    if (distance == 1) {
        memset(to, to[-1], (size_t)(end - to));
        return;
    }
    if (distance >= 8 || distance >= (size_t)(end - to)) {
        for (; to < end; to += 8)
            memmove(to, to - distance, 8);
    }
#endif
    copy_bytes(to, end, distance);
}

/* Returns 0 for a code that is not valid. */
static inline uint32_t read_distance(const struct gzip_tables *tables, struct gzip_cursor *cursor)
{
    uint32_t input = peek(cursor);
    uint32_t entry = tables->distances[input % (1U << DISTANCE_INDEX_BITS)];

    if (entry) {
        cursor->position += entry >> ENTRY_BITS_SHIFT;
        return entry_distance(entry, input);
    }

    uint32_t symbol = read_symbol(cursor, &tables->distance_code);

    return symbol < DEFLATE_DISTANCE_SYMBOLS ? read_range(cursor, deflate_distance_range(symbol))
                                             : 0;
}

/*
 * Padding is one longest match over and over. Takes all the repeats of the token that began at
 * `start`, so that one unbroken fill can write them, and returns their length.
 */
static inline uint32_t read_repeats(struct decode_job *job, struct gzip_cursor *cursor,
                                    uint32_t start)
{
    uint32_t bits = cursor->position - start, length = 0;
    const uint8_t *out = cursor->out;
    ptrdiff_t room = job->out + job->out_size - out;
    const uint8_t *out_end = out + (room > 0 ? decode_piece(job, (uint32_t)room) : 0);
    uint32_t first = peek(&(struct gzip_cursor){.in = cursor->in, .position = start});

    while (bits < 32 && !((peek(cursor) ^ first) << (32 - bits)) &&
           unread(cursor) < job->in + job->in_size &&
           out_end - (out + length) >= 2 * (ptrdiff_t)DEFLATE_MAX_LENGTH) {
        cursor->position += bits;
        length += DEFLATE_MAX_LENGTH;
    }
    sum_input(job, unread(cursor), out, out + length + DEFLATE_MAX_LENGTH);
    return length;
}

/* Decodes a token, or the rest of a match if its `length` has been read. */
static inline enum outcome decode_token(struct decode_job *job, const struct gzip_tables *tables,
                                        struct gzip_cursor *cursor, uint32_t length)
{
    uint32_t start = cursor->position, distance = 0;
    bool may_repeat = false;

    if (!length) {
        uint32_t input = peek(cursor);
        uint32_t entry = tables->tokens[input % (1U << TOKEN_INDEX_BITS)];

        cursor->position += entry >> ENTRY_BITS_SHIFT;
        if (!(entry & ENTRY_MATCH)) {
            *cursor->out++ = (uint8_t)entry;
            return MORE_TOKENS;
        }
        if (entry & ENTRY_LENGTH_FIELD) {
            length = 1 + ((entry & ENTRY_LENGTH_FIELD) >> ENTRY_LENGTH_SHIFT);
            distance = entry_distance(entry, input);
        } else if (entry != ENTRY_MATCH) {
            uint32_t range = tables->lengths[entry & ENTRY_LOW_FIELD];

            length = (range >> LENGTH_BASE_SHIFT) +
                     (entry_extra(entry, input) >> 1 >> ((uint8_t)range - 1));
        }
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
        may_repeat = length == DEFLATE_MAX_LENGTH;
    }
    if (!distance)
        distance = read_distance(tables, cursor);
    if (!distance || distance > (size_t)(cursor->out - job->out))
        return DAMAGED;
    if (may_repeat)
        length += read_repeats(job, cursor, start);
    cursor->out += length;
    copy_match(cursor->out - length, cursor->out, distance);
    return MORE_TOKENS;
}

#ifdef PIGGY_STUB
static gzip_loop *choose_loop(uint32_t features)
{
    if (!(features & FEATURE_UNALIGNED) || !(features & FEATURE_PRELOAD))
        return gzip_loop_bytes;
    return features & FEATURE_ONE_CACHE_LEVEL ? gzip_loop_batch : gzip_loop_words;
}
#endif

/* Decodes at least one token, and goes on until the output has passed `limit`. */
static enum outcome decode_run(struct decode_job *job, struct gzip_decoder *decoder,
                               const uint8_t *limit)
{
    struct gzip_cursor cursor = decoder->cursor; /* where stores to the output cannot alias it */
    enum outcome outcome;

    do {
        uint32_t length = 0;

#ifdef PIGGY_STUB
        /* Once a whole window is written no distance is too far, so the loops need not check. */
        if (cursor.out - job->out >= DEFLATE_WINDOW_SIZE) {
            decoder->cursor = cursor;
            length = choose_loop(job->features)(&decoder->cursor, decoder->tables.tokens, limit,
                                                decoder->queue);
            cursor = decoder->cursor;
            if (!length && cursor.out > limit)
                return MORE_TOKENS;
        }
#endif
        outcome = decode_token(job, &decoder->tables, &cursor, length);
        decode_track(job, unread(&cursor), cursor.out);
    } while (outcome == MORE_TOKENS && cursor.out <= limit);
    decoder->cursor = cursor;
    return outcome;
}

void gzip_start_decoder(const struct decode_job *job, struct gzip_decoder *decoder)
{
    decoder->cursor = (struct gzip_cursor){.in = (const uint32_t *)job->in, .out = job->out};
    gzip_start_tables(&decoder->tables);
}

bool gzip_decode_block(struct decode_job *job, struct gzip_decoder *decoder,
                       const uint16_t *lengths, uint32_t token_count, uint32_t distance_count)
{
    const struct gzip_cursor *cursor = &decoder->cursor;
    enum outcome outcome = MORE_TOKENS;

    if (!gzip_build_tables(&decoder->tables, lengths, token_count, distance_count))
        return false;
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
        sum_input(job, unread(cursor), cursor->out, cursor->out + run);
        decode_pause(job, cursor->out);
        outcome = decode_run(job, decoder, cursor->out + run);
    }
}

bool gzip_copy_block(struct decode_job *job, struct gzip_decoder *decoder, uint32_t size)
{
    struct gzip_cursor *cursor = &decoder->cursor;
    const uint8_t *from = unread(cursor);
    uint8_t *to = cursor->out;

    if (size > (size_t)(job->in + job->in_size - from) ||
        size > (size_t)(job->out + job->out_size - to))
        return false;
    decode_pause(job, to);
    sum_input(job, from + size, to, to + size);
    decode_track(job, from, to);
    cursor->position += 8 * size;
    cursor->out += size;
#ifdef PIGGY_STUB
    gzip_copy_forward(to, from, cursor->out);
#else
    memmove(to, from, size);
    decode_track(job, from + size, cursor->out);
#endif
    return true;
}
