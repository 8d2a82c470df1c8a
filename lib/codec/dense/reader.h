/* dense's bits, and its entropy coder: tANS, with rare values in groups that share a cell. */
#ifndef LIB_CODEC_DENSE_READER_H
#define LIB_CODEC_DENSE_READER_H

#include "lib/codec/dense/model.h"

struct dense_reader {
    uint32_t bits;  /* the next is on top */
    uint32_t count; /* of those, from 16 to 31, in its low five bits */
    const dense_half *in;
    uint32_t state;
};

/*
 * A model's tables lie around one address, their pivot. Table n, from 1 on, is the nth below it,
 * and their values are halfwords above it. A cell's low byte is 32 less the bits to read. Those,
 * added to the rest of the cell, give the index of the value above the next state.
 */
typedef uint32_t dense_table[DENSE_CELLS];

enum { DENSE_ESCAPE_INDEX = 0, DENSE_INDEX_LIMIT = 1 << (24 - DENSE_CELL_BITS) };

/* At most 16. */
DENSE_INLINE uint32_t dense_read_few_bits(struct dense_reader *reader, uint32_t count)
{
    uint32_t value = reader->bits >> 16 >> (16 - count);

    reader->bits <<= count;
    reader->count -= count;
    if (!(reader->count & 16)) {
        reader->count |= 16;
        reader->bits |= dense_rotate(*reader->in++, reader->count);
    }
    return value;
}

/* Shifts `count` bits, at most 32, into `top`. */
DENSE_INLINE uint32_t dense_read_bits(struct dense_reader *reader, uint32_t top, uint32_t count)
{
    if (count > 16) {
        top = top << 16 | dense_read_few_bits(reader, 16);
        count -= 16;
    }
    return top << count | dense_read_few_bits(reader, count);
}

DENSE_INLINE const uint32_t *dense_table_at(const dense_half *pivot, uint32_t number)
{
    return *((const dense_table *)pivot - number);
}

DENSE_INLINE uint32_t dense_read_index(struct dense_reader *reader, const uint32_t *table)
{
    uint32_t cell = table[reader->state];
    uint32_t sum = (cell >> 8) + dense_read_few_bits(reader, 32 - (cell & 0xff));

    reader->state = sum % DENSE_CELLS;
    return sum / DENSE_CELLS;
}

/* An escape gives the halfword at the pivot. */
DENSE_INLINE uint32_t dense_read_symbol(struct dense_reader *reader, const dense_half *pivot,
                                        const uint32_t *table)
{
    return pivot[dense_read_index(reader, table)];
}

DENSE_INLINE uint32_t dense_read_field(struct dense_reader *reader, const dense_half *pivot,
                                       const uint32_t *table, uint32_t width)
{
    uint32_t index = dense_read_index(reader, table);

    return index == DENSE_ESCAPE_INDEX ? dense_read_few_bits(reader, width) : pivot[index];
}

DENSE_INLINE uint32_t dense_read_number(struct dense_reader *reader, const dense_half *pivot,
                                        const uint32_t *table)
{
    uint32_t symbol = dense_read_symbol(reader, pivot, table);

    return dense_read_bits(reader, symbol >> DENSE_TOP_SHIFT, dense_raw_bits(symbol));
}

/* The rest of the number that an operand's symbol begins. */
DENSE_INLINE uint32_t dense_read_signed(struct dense_reader *reader, uint32_t symbol)
{
    uint32_t top = dense_sign_extend(symbol >> DENSE_TOP_SHIFT, DENSE_TAG_SHIFT - DENSE_TOP_SHIFT);

    return dense_read_bits(reader, top, dense_raw_bits(symbol));
}

/* What a queue holds. The first three are the entries of a form with so many fields. */
enum dense_item {
    DENSE_ENTRY = 0,
    DENSE_SYMBOL = 3, /* a halfword; the others are words */
    DENSE_NUMBER,
    DENSE_OPERAND,
};

/* How to read the items of one queue. */
struct dense_recipe {
    uint32_t item;
    const dense_half *pivot;
    const uint32_t *tables[3]; /* of an entry: for the next head, then for its fields */
    uint32_t shift;            /* of the first field */
    uint32_t widths[2];
};

DENSE_INLINE uint32_t dense_item_size(enum dense_item item)
{
    return item == DENSE_SYMBOL ? 2 : 4;
}

/* Reads from 1 to 65536 items, unchecked. It is in items.c for the host, in items.S for the stub.
 */
void dense_read_items(struct dense_reader *reader, const struct dense_recipe *recipe, void *out,
                      uint32_t count);

/* Asks for the lines of the range. In the stub, it needs FEATURE_PRELOAD. */
void dense_preload(const void *start, const void *end);

#endif
