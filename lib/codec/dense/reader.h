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
 * A model has an origin. Table n, from 1 on, is the nth below it, and values lie above it, as
 * bytes or as halfwords. A cell's low byte is 32 less the bits to read. Those, added to the rest
 * of the cell, give the index of the value above the next state.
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

DENSE_INLINE uint32_t dense_read_index(struct dense_reader *reader, const void *origin,
                                       uint32_t table)
{
    uint32_t cell = (*((const dense_table *)origin - table))[reader->state];
    uint32_t sum = (cell >> 8) + dense_read_few_bits(reader, 32 - (cell & 0xff));

    reader->state = sum % DENSE_CELLS;
    return sum / DENSE_CELLS;
}

DENSE_INLINE uint32_t dense_read_symbol(struct dense_reader *reader, const void *origin,
                                        uint32_t table)
{
    return ((const dense_half *)origin)[dense_read_index(reader, origin, table)];
}

/* These are in assembly in the stub. */
uint32_t dense_read_raw(struct dense_reader *reader, uint32_t top, uint32_t count);
uint32_t dense_read_number(struct dense_reader *reader, const void *origin, uint32_t table);

/* Each element from `next` up to `end` is the one before it plus a number, shifted by `scale`. */
struct dense_sums {
    uint32_t table, scale;
    uint32_t *next, *end;
};
void dense_read_sums(struct dense_reader *reader, const void *origin,
                     const struct dense_sums *sums);

#endif
