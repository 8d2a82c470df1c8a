/* Symbols on their way to the entropy coder. */
#ifndef HOST_CODEC_DENSE_SYMBOLS_H
#define HOST_CODEC_DENSE_SYMBOLS_H

#include "host/codec/dense/list.h"
#include "lib/codec/dense/model.h"

enum {
    BIT = 32, /* the price of one */
    SYMBOL_VALUES = 1 << 16,
    MAX_CONTEXTS = 1 << 10,
    RAW_BITS = MAX_CONTEXTS, /* context RAW_BITS + n is n bits as they are */
};

struct symbol {
    uint16_t context, value;
};

DECLARE_LIST(symbols, struct symbol);

struct tally {
    uint32_t value, count;
};

DECLARE_LIST(tallies, struct tally);

/* For qsort. Equal counts go by value. */
static inline int by_falling_count(const void *left, const void *right)
{
    const struct tally *a = left;
    const struct tally *b = right;

    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return (a->value > b->value) - (a->value < b->value);
}

static inline uint32_t bit_length(uint32_t number)
{
    return number ? 32 - (uint32_t)__builtin_clz(number) : 0;
}

/* Of a signed number; one less for a negative one. */
static inline uint32_t magnitude(uint32_t number)
{
    return number ^ -(number >> 31);
}

static inline uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Keeps the top `precision` bits. */
static inline uint32_t roughly(uint32_t number, uint32_t precision)
{
    uint32_t dropped = bit_length(number >> precision);

    return number >> dropped << dropped;
}

static inline uint32_t hash_of_word(uint32_t word, uint32_t bits)
{
    return word * 0x9e3779b1 >> (32 - bits);
}

/* The symbol that holds the top `precision` bits of a number. */
static inline uint32_t number_symbol(uint32_t number, uint32_t precision)
{
    uint32_t raw = bit_length(number >> precision);

    return number >> raw << DENSE_TOP_SHIFT | raw;
}

static inline void put_symbol(struct symbols *symbols, uint32_t context, uint32_t value)
{
    symbols_add(symbols, (struct symbol){(uint16_t)context, (uint16_t)value});
}

/* The low `count` bits, of which the first 16 are read first. */
static inline void put_bits(struct symbols *symbols, uint32_t bits, uint32_t count)
{
    if (count > 16) {
        count -= 16;
        put_symbol(symbols, RAW_BITS + 16, bits >> count);
    }
    if (count)
        put_symbol(symbols, RAW_BITS + count, bits & ((1U << count) - 1));
}

/* Puts a symbol that begins a number, and the rest of the number. */
static inline void put_number(struct symbols *symbols, uint32_t context, uint32_t symbol,
                              uint32_t number)
{
    put_symbol(symbols, context, symbol);
    put_bits(symbols, number, dense_raw_bits(symbol));
}

#endif
