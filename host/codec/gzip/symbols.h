/* Tokens as the encoder holds them, and the symbols that spell them. */
#ifndef HOST_CODEC_GZIP_SYMBOLS_H
#define HOST_CODEC_GZIP_SYMBOLS_H

#include "lib/codec/gzip/deflate.h"

/* The symbols of both codes are numbered together: those of tokens, then those of distances. */
enum { FIRST_DISTANCE = DEFLATE_TOKEN_SYMBOLS };
enum { SYMBOLS = FIRST_DISTANCE + DEFLATE_DISTANCE_SYMBOLS };

/* Sizes and prices are in fractions of a bit. */
enum { BIT = 64 };

/* From the top down: the distance symbol, the distance and the length. A literal is 1. */
typedef uint32_t token;
enum { LITERAL = 1, TOKEN_DISTANCE_SHIFT = 9, TOKEN_SYMBOL_SHIFT = 25 };

/* How often each symbol occurs. */
struct histogram {
    uint32_t counts[SYMBOLS];
};

static inline uint32_t top_bit(uint32_t value)
{
    return 31 - (uint32_t)__builtin_clz(value);
}

static inline uint32_t length_symbol(uint32_t length)
{
    uint32_t rank = length - DEFLATE_MIN_LENGTH;
    uint32_t extra_bits = top_bit(rank | 4) - 2;

    if (length == DEFLATE_MAX_LENGTH)
        return DEFLATE_TOKEN_SYMBOLS - 1;
    return DEFLATE_FIRST_LENGTH + 4 * extra_bits + (rank >> extra_bits);
}

static inline token match_token(uint32_t length, uint32_t distance)
{
    uint32_t extra_bits = top_bit((distance - 1) | 2) - 1;
    uint32_t symbol = 2 * extra_bits + ((distance - 1) >> extra_bits);

    return symbol << TOKEN_SYMBOL_SHIFT | distance << TOKEN_DISTANCE_SHIFT | length;
}

static inline uint32_t token_length(token match)
{
    return match % (1U << TOKEN_DISTANCE_SHIFT);
}

static inline uint32_t token_distance(token match)
{
    return match % (1U << TOKEN_SYMBOL_SHIFT) >> TOKEN_DISTANCE_SHIFT;
}

static inline uint32_t token_distance_symbol(token match)
{
    return match >> TOKEN_SYMBOL_SHIFT;
}

#endif
