/* The tables of the entropy coder, which is tANS with rare values in groups that share a cell. */
#ifndef HOST_CODEC_DENSE_TABLE_H
#define HOST_CODEC_DENSE_TABLE_H

#include "host/codec/dense/symbols.h"

/* Up to 1 << bits values, or the escape for all that are not listed. */
struct group {
    uint8_t bits;
    uint8_t cells; /* more than one only if bits is 0 */
    uint8_t first_slot;
    bool is_escape;
    uint32_t first, count; /* in table.values */
};

struct table {
    uint32_t group_count;
    struct group groups[DENSE_CELLS];
    uint8_t group_of_cell[DENSE_CELLS];
    uint8_t cell_of_slot[DENSE_CELLS]; /* the cells of each group in turn */
    struct tally *values;              /* ascending in each group */
    uint16_t *code;                    /* by value: its place in its group, above the group */
};

/*
 * Makes a table for these tallies, or for the value 0 if there are none. Unless `listing_bits` is
 * 0, values escape if listing them would save less than that.
 */
void table_build(struct table *table, const struct tally *tallies, uint32_t count,
                 uint32_t listing_bits);
void table_free(struct table *table);

#endif
