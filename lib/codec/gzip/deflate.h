/* The symbols of deflate (RFC 1951). A token is a literal, a match or the end of a block. */
#ifndef LIB_CODEC_GZIP_DEFLATE_H
#define LIB_CODEC_GZIP_DEFLATE_H

#include <stdint.h>

enum {
    DEFLATE_MAX_CODE_BITS = 15,
    DEFLATE_END_OF_BLOCK = 256,
    DEFLATE_FIRST_LENGTH = 257,
    DEFLATE_TOKEN_SYMBOLS = 286, /* the fixed codes each have two more, which may not be used */
    DEFLATE_DISTANCE_SYMBOLS = 30,
    DEFLATE_MIN_LENGTH = 3,
    DEFLATE_MAX_LENGTH = 258,
    DEFLATE_WINDOW_SIZE = 32768,
};

/* The values that a length or distance symbol stands for: `base` plus the bits after its code. */
struct deflate_range {
    uint32_t base, extra_bits;
};

static inline struct deflate_range deflate_length_range(uint32_t symbol)
{
    uint32_t rank = symbol - DEFLATE_FIRST_LENGTH;

    if (symbol == DEFLATE_TOKEN_SYMBOLS - 1)
        return (struct deflate_range){DEFLATE_MAX_LENGTH, 0};
    if (rank < 4)
        return (struct deflate_range){DEFLATE_MIN_LENGTH + rank, 0};
    return (struct deflate_range){DEFLATE_MIN_LENGTH + ((4 + rank % 4) << (rank / 4 - 1)),
                                  rank / 4 - 1};
}

static inline struct deflate_range deflate_distance_range(uint32_t symbol)
{
    if (symbol < 2)
        return (struct deflate_range){1 + symbol, 0};
    return (struct deflate_range){1 + ((2 + symbol % 2) << (symbol / 2 - 1)), symbol / 2 - 1};
}

#endif
