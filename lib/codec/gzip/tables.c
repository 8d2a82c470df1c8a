#include "lib/codec/gzip/tables.h"

enum { SHORT_LENGTHS = SHORT_MATCH_MAX_LENGTH - DEFLATE_MIN_LENGTH + 1 };

bool huffman_sort(struct huffman_code *code, const uint16_t *lengths, uint32_t count)
{
    uint32_t *end = code->end;
    uint32_t used = 0;
    uint32_t space = 0; /* in units of the longest codeword */

    for (uint32_t bits = 0; bits <= DEFLATE_MAX_CODE_BITS; bits++)
        end[bits] = 0;
    for (uint32_t symbol = 0; symbol < count; symbol++)
        end[lengths[symbol]]++;
    end[0] = 0;
    for (uint32_t bits = 1; bits <= DEFLATE_MAX_CODE_BITS; bits++) {
        uint32_t codewords = end[bits];

        end[bits] = used;
        used += codewords;
        space = 2 * space + codewords;
    }
    for (uint32_t symbol = 0; symbol < count; symbol++) {
        if (lengths[symbol])
            code->symbols[end[lengths[symbol]]++] = (uint16_t)symbol;
    }
    return space == 1U << DEFLATE_MAX_CODE_BITS || (used <= 1 && end[1] == used);
}

uint32_t huffman_reverse(uint32_t codeword, uint32_t bits)
{
#define REVERSED_2(n) (n), (n) + 32, (n) + 16, (n) + 48
#define REVERSED_4(n) REVERSED_2(n), REVERSED_2((n) + 8), REVERSED_2((n) + 4), REVERSED_2((n) + 12)
    static const uint8_t reversed[64] = {REVERSED_4(0), REVERSED_4(2), REVERSED_4(1),
                                         REVERSED_4(3)};

    return (uint32_t)(reversed[codeword % 64] << 6 | reversed[codeword / 64]) >> (12 - bits);
}

/* Widens a table's index by one bit, which its entries ignore. */
static void double_table(uint16_t *table, uint32_t size)
{
    struct __attribute__((may_alias)) burst {
        uint32_t pairs[4];
    } *from = (struct burst *)table, *to = (struct burst *)(table + size);

    if (size * sizeof *table < sizeof *from) {
        for (uint32_t i = 0; i < size; i++)
            table[size + i] = table[i];
        return;
    }
    for (const struct burst *end = to; from < end;)
        *to++ = *from++;
}

static uint32_t token_entry(uint32_t symbol, uint32_t bits)
{
    if (symbol < DEFLATE_END_OF_BLOCK)
        return bits << ENTRY_BITS_SHIFT | symbol;
    if (symbol - DEFLATE_FIRST_LENGTH >= TABLED_LENGTHS)
        return ENTRY_MATCH;
    return (bits + deflate_length_range(symbol).extra_bits) << ENTRY_BITS_SHIFT | ENTRY_MATCH |
           (symbol - DEFLATE_FIRST_LENGTH);
}

static uint32_t distance_entry(uint32_t symbol, uint32_t bits)
{
    struct deflate_range range = deflate_distance_range(symbol);

    return (bits + range.extra_bits) << ENTRY_BITS_SHIFT | ENTRY_MATCH |
           (range.base - 1) >> range.extra_bits << ENTRY_HEAD_SHIFT | (30 - range.extra_bits);
}

/* Also notes where each codeword went, in the order of the code. */
static void build_distances(struct gzip_tables *tables, uint32_t *indexes)
{
    const struct huffman_code *code = &tables->distance_code;
    uint16_t *table = tables->distances;

    table[0] = 0;
    for (uint32_t bits = 1, rank = 0, codeword = 0; bits <= DISTANCE_INDEX_BITS; bits++) {
        double_table(table, 1U << (bits - 1));
        for (codeword *= 2; rank < code->end[bits]; rank++) {
            uint32_t symbol = code->symbols[rank];

            indexes[rank] = huffman_reverse(codeword++, bits);
            if (symbol < DEFLATE_DISTANCE_SYMBOLS)
                table[indexes[rank]] = (uint16_t)distance_entry(symbol, bits);
        }
    }
}

/* The codeword of a length that a short match may have. */
struct short_length {
    uint32_t length, index, bits;
};

/* Enters the matches of one length whose distance has a code of `distance_bits`. */
static void add_short_matches(struct gzip_tables *tables, const uint32_t *distance_indexes,
                              const struct short_length *first, uint32_t distance_bits)
{
    const uint32_t *end = &tables->distance_code.end[distance_bits];
    const uint32_t *last = distance_indexes + end[0];
    uint32_t addend = first->bits << ENTRY_BITS_SHIFT | (first->length - 1) << ENTRY_LENGTH_SHIFT;

    for (const uint32_t *index = distance_indexes + end[-1]; index < last; index++) {
        uint32_t distance = tables->distances[*index], entry = distance + addend;

        if (distance && entry_distance(distance, 0) >= first->length &&
            entry >> ENTRY_BITS_SHIFT <= ENTRY_MAX_BITS)
            tables->tokens[first->index | *index << first->bits] = (uint16_t)entry;
    }
}

/* The table grows by a bit at a time, so each codeword is stored once and then copied in bulk. */
static void build_tokens(struct gzip_tables *tables, const uint32_t *distance_indexes)
{
    const struct huffman_code *code = &tables->token_code;
    uint16_t *table = tables->tokens;
    struct short_length shorts[SHORT_LENGTHS], *shorts_end = shorts;

    table[0] = ENTRY_MATCH;
    for (uint32_t bits = 1, rank = 0, codeword = 0; bits <= TOKEN_INDEX_BITS; bits++) {
        double_table(table, 1U << (bits - 1));
        for (const struct short_length *first = shorts; first < shorts_end; first++) {
            if (bits - first->bits <= DISTANCE_INDEX_BITS)
                add_short_matches(tables, distance_indexes, first, bits - first->bits);
        }
        codeword *= 2;
        for (uint32_t end = code->end[bits]; rank < end; rank++) {
            uint32_t symbol = code->symbols[rank];
            uint32_t index = huffman_reverse(codeword++, bits);

            table[index] = (uint16_t)token_entry(symbol, bits);
            if (symbol - DEFLATE_FIRST_LENGTH < SHORT_LENGTHS)
                *shorts_end++ =
                    (struct short_length){deflate_length_range(symbol).base, index, bits};
        }
    }
}

void gzip_start_tables(struct gzip_tables *tables)
{
    for (uint32_t rank = 0; rank < TABLED_LENGTHS; rank++) {
        struct deflate_range range = deflate_length_range(DEFLATE_FIRST_LENGTH + rank);

        tables->lengths[rank] = range.base << LENGTH_BASE_SHIFT | (32 - range.extra_bits);
    }
}

bool gzip_build_tables(struct gzip_tables *tables, const uint16_t *lengths, uint32_t token_count,
                       uint32_t distance_count)
{
    uint32_t distance_indexes[DEFLATE_DISTANCE_SYMBOLS + 2];

    if (!huffman_sort(&tables->token_code, lengths, token_count) ||
        !huffman_sort(&tables->distance_code, lengths + token_count, distance_count))
        return false;
    build_distances(tables, distance_indexes);
    build_tokens(tables, distance_indexes);
    return true;
}
