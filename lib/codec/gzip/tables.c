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
static void double_table(uint32_t *table, uint32_t size)
{
    struct burst {
        uint32_t entries[4];
    } *from = (struct burst *)table, *to = (struct burst *)(table + size);

    if (size < 8) {
        for (uint32_t i = 0; i < size; i++)
            table[size + i] = table[i];
        return;
    }
    for (const struct burst *end = to; from < end;) {
        *to++ = *from++;
        *to++ = *from++;
    }
}

static uint32_t range_entry(struct deflate_range range, uint32_t bits)
{
    return range.base << ENTRY_BASE_SHIFT | bits << ENTRY_CODE_BITS_SHIFT |
           (bits + range.extra_bits);
}

static uint32_t token_entry(uint32_t symbol, uint32_t bits)
{
    if (symbol < DEFLATE_END_OF_BLOCK) {
        return bits <= LITERAL_MAX_BITS ? symbol << ENTRY_BYTE_SHIFT | ENTRY_LITERAL | bits
                                        : symbol << ENTRY_BASE_SHIFT | bits;
    }
    if (symbol == DEFLATE_END_OF_BLOCK || symbol >= DEFLATE_TOKEN_SYMBOLS)
        return 0;
    return range_entry(deflate_length_range(symbol), bits);
}

/* Also notes where each codeword went, in the order of the code. */
static void build_distances(struct gzip_tables *tables, uint32_t *indexes)
{
    const struct huffman_code *code = &tables->distance_code;
    uint32_t *table = tables->distances;

    table[0] = 0;
    for (uint32_t bits = 1, rank = 0, codeword = 0; bits <= DISTANCE_INDEX_BITS; bits++) {
        double_table(table, 1U << (bits - 1));
        for (codeword *= 2; rank < code->end[bits]; rank++) {
            uint32_t symbol = code->symbols[rank];

            indexes[rank] = huffman_reverse(codeword++, bits);
            if (symbol < DEFLATE_DISTANCE_SYMBOLS)
                table[indexes[rank]] = range_entry(deflate_distance_range(symbol), bits);
        }
    }
}

/* Enters the matches of one length whose distance has a code of `distance_bits`. */
static void add_short_matches(struct gzip_tables *tables, const uint32_t *distance_indexes,
                              uint32_t length_index, uint32_t length, uint32_t length_bits,
                              uint32_t distance_bits)
{
    const uint32_t *end = &tables->distance_code.end[distance_bits];
    const uint32_t *last = distance_indexes + end[0];
    uint32_t addend =
        length << ENTRY_LENGTH_SHIFT | length_bits << ENTRY_CODE_BITS_SHIFT | length_bits;

    for (const uint32_t *index = distance_indexes + end[-1]; index < last; index++) {
        uint32_t entry = tables->distances[*index] + addend;

        if (entry >> ENTRY_BASE_SHIFT >= length && (uint8_t)entry <= SHORT_MATCH_MAX_BITS)
            tables->tokens[length_index | *index << length_bits] = entry;
    }
}

/* The table grows by a bit at a time, so each codeword is stored once and then copied in bulk. */
static void build_tokens(struct gzip_tables *tables, const uint16_t *lengths,
                         const uint32_t *distance_indexes)
{
    const struct huffman_code *code = &tables->token_code;
    uint32_t *table = tables->tokens;
    struct {
        uint32_t symbol, index;
    } short_lengths[SHORT_LENGTHS];
    uint32_t short_count = 0;

    table[0] = 0;
    for (uint32_t bits = 1, rank = 0, codeword = 0; bits <= TOKEN_INDEX_BITS; bits++) {
        double_table(table, 1U << (bits - 1));
        for (uint32_t i = 0; i < short_count; i++) {
            uint32_t symbol = short_lengths[i].symbol;
            uint32_t distance_bits = bits - lengths[symbol];

            if (distance_bits <= DISTANCE_INDEX_BITS) {
                add_short_matches(tables, distance_indexes, short_lengths[i].index,
                                  symbol - DEFLATE_FIRST_LENGTH + DEFLATE_MIN_LENGTH,
                                  lengths[symbol], distance_bits);
            }
        }
        codeword *= 2;
        for (uint32_t end = code->end[bits]; rank < end; rank++) {
            uint32_t symbol = code->symbols[rank];
            uint32_t index = huffman_reverse(codeword++, bits);

            table[index] = token_entry(symbol, bits);
            if (symbol - DEFLATE_FIRST_LENGTH < SHORT_LENGTHS) {
                short_lengths[short_count].symbol = symbol;
                short_lengths[short_count++].index = index;
            }
        }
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
    build_tokens(tables, lengths, distance_indexes);
    return true;
}
