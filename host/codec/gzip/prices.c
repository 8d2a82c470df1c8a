#include "host/codec/gzip/prices.h"

#include "host/codec/gzip/huffman.h"
#include "lib/codec/gzip/entry.h"

/* Hardly a codeword is longer than the decoder's index, so none is priced at over a bit more. */
static void price_code(const uint32_t *counts, uint32_t symbols, uint32_t index_bits,
                       uint32_t *codes)
{
    uint32_t total = 1, highest = (index_bits + 1) * BIT;

    for (uint32_t symbol = 0; symbol < symbols; symbol++)
        total += counts[symbol];
    for (uint32_t symbol = 0; symbol < symbols; symbol++) {
        /* An unused symbol counts as half a use, so that a later parse can take it up. */
        uint32_t log = gzip_log2(2 * total) - gzip_log2(counts[symbol] ? 2 * counts[symbol] : 1);
        uint32_t price = log / ((1 << LOG_BITS) / BIT);

        price = price < highest ? price : highest;
        codes[symbol] = price > BIT ? price : BIT;
    }
}

void gzip_ideal_prices(const struct histogram *histogram, uint32_t codes[SYMBOLS])
{
    price_code(histogram->counts, DEFLATE_TOKEN_SYMBOLS, TOKEN_INDEX_BITS, codes);
    price_code(histogram->counts + FIRST_DISTANCE, DEFLATE_DISTANCE_SYMBOLS, DISTANCE_INDEX_BITS,
               codes + FIRST_DISTANCE);
}

void gzip_set_prices(struct prices *prices, const struct histogram *histogram,
                     uint32_t cycles_per_bit, bool is_exact)
{
    uint32_t codes[SYMBOLS], lengths[DEFLATE_MAX_LENGTH + 1];

    gzip_ideal_prices(histogram, codes);
    if (is_exact) {
        uint8_t bits[SYMBOLS];

        gzip_block_code_lengths(histogram, bits);
        for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++)
            codes[symbol] = bits[symbol] ? (uint32_t)bits[symbol] * BIT : codes[symbol];
    }
    for (uint32_t byte = 0; byte < DEFLATE_END_OF_BLOCK; byte++)
        prices->literals[byte] = (uint16_t)(codes[byte] + LITERAL_CYCLES * BIT / cycles_per_bit);
    for (uint32_t length = DEFLATE_MIN_LENGTH; length <= DEFLATE_MAX_LENGTH; length++) {
        uint32_t symbol = length_symbol(length);

        lengths[length] = codes[symbol] + deflate_length_range(symbol).extra_bits * BIT +
                          (SECOND_LOOK_UP_CYCLES + length) * BIT / cycles_per_bit;
    }
    for (uint32_t symbol = 0; symbol < DEFLATE_DISTANCE_SYMBOLS; symbol++) {
        struct deflate_range range = deflate_distance_range(symbol);
        uint32_t code = codes[FIRST_DISTANCE + symbol];
        uint32_t cycles =
            MATCH_CYCLES + MISS_CYCLES * range.base / (range.base + HALF_MISSED_DISTANCE);
        uint32_t price = code + range.extra_bits * BIT + cycles * BIT / cycles_per_bit;
        uint16_t *row = prices->matches[symbol];

        for (uint32_t length = DEFLATE_MIN_LENGTH; length <= DEFLATE_MAX_LENGTH; length++)
            row[length] = (uint16_t)(price + lengths[length]);
        for (uint32_t length = DEFLATE_MIN_LENGTH; length <= SHORT_MATCH_MAX_LENGTH; length++) {
            uint32_t both_codes = (codes[length_symbol(length)] + code + BIT / 2) / BIT;

            if (length <= range.base && both_codes <= TOKEN_INDEX_BITS)
                row[length] -= (uint16_t)(SECOND_LOOK_UP_CYCLES * BIT / cycles_per_bit);
        }
    }
}
