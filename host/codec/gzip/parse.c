/* Chooses a slice's tokens from its matches. */
#include "host/codec/gzip/prices.h"
#include "host/codec/gzip/slice.h"

/* Holds the price from every position that a token can reach. */
enum { RING_SIZE = 512 };
/*
 * Bytes by which a match may be cut short. More seldom helps, since the match that would follow
 * can as well start later.
 */
enum { EARLY_CUT = 1, LAST_CUT = 16 };

/* Takes the longest match, unless the next position has a longer one. */
void gzip_parse_lazily(struct slice *slice)
{
    const token *matches = (const token *)slice->matches.data;
    token longest = LITERAL;

    for (uint32_t position = 0; position < slice->size; position++) {
        uint32_t count = slice->match_counts[position], last_length = token_length(longest);

        matches += count;
        slice->tokens[position] = longest = count ? matches[-1] : LITERAL;
        if (position > 0 && token_length(longest) > last_length)
            slice->tokens[position - 1] = LITERAL;
    }
}

/* From the end backwards, finds each position's cheapest way to the end. */
void gzip_parse(struct slice *slice, bool is_last)
{
    const token *matches = (const token *)(slice->matches.data + slice->matches.size);
    uint32_t ring[2 * RING_SIZE] = {0}; /* held twice, so that reads need not wrap */
    uint32_t position = slice->size, from_next = 0, cut = is_last ? LAST_CUT : EARLY_CUT;
    struct prices prices;

    for (uint32_t block = slice->block_count; block-- > 0;) {
        gzip_set_prices(&prices, &slice->blocks[block].histogram, slice->cycles_per_bit, is_last);
        for (uint32_t start = slice->blocks[block].start; position > start;) {
            position--;

            const token *end = matches;
            uint32_t *from = ring + position % RING_SIZE;
            uint32_t price = prices.literals[slice->data[position]] + from_next;
            /* A price above a token, so that one comparison chooses both. */
            uint64_t best = (uint64_t)price << 32 | LITERAL;
            uint32_t length = DEFLATE_MIN_LENGTH;

            matches -= slice->match_counts[position];
            for (const token *match = matches; match < end; length++) {
                uint32_t longest = token_length(*match);

                length = length + cut < longest ? longest - cut : length;
                price = prices.matches[token_distance_symbol(*match)][length] + from[length];

                uint64_t choice = (uint64_t)price << 32 | (*match - longest + length);

                best = choice < best ? choice : best;
                match += length == longest;
            }
            from[0] = from[RING_SIZE] = from_next = (uint32_t)(best >> 32);
            slice->tokens[position] = (token)best;
        }
    }
}
