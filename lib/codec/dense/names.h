/*
 * Names: strings that are spelt out from a list earlier in the part. A kernel keeps the names of
 * its functions abbreviated (kallsyms), and further on has those that it exports in full.
 */
#ifndef LIB_CODEC_DENSE_NAMES_H
#define LIB_CODEC_DENSE_NAMES_H

#include "lib/codec/dense/model.h"

enum { DENSE_MAX_NAME = 256, DENSE_NAME_CODES = 256, DENSE_NAMES_PER_BOOKMARK = 8 };

/* Positions in the part. All are below `end`, and so are the 256 offsets, which are aligned. */
struct dense_names {
    uint32_t count;
    uint32_t entries; /* each a length, and so many codes */
    uint32_t offsets; /* by code, a halfword: where in `pieces` its string is */
    uint32_t pieces;
    uint32_t end;
};

/* Finds entries by their index. A bookmark is the position of one in DENSE_NAMES_PER_BOOKMARK. */
struct dense_speller {
    const uint8_t *part;
    struct dense_names names;
    uint32_t *bookmarks;
    uint32_t last_bookmark; /* that is known */
};

/* The entry after the one at `entry`. */
DENSE_INLINE uint32_t dense_next_name(const uint8_t *part, uint32_t entry)
{
    return entry + 1 + part[entry];
}

/*
 * Writes the strings of an entry's codes, less their first byte, and a NUL. Returns the end, or
 * NULL if the entry is out of bounds, or gives nothing or too much. The first byte goes to out[-1]
 * for a moment. A piece may be read up to DENSE_MAX_NAME bytes past names->end.
 */
uint8_t *dense_spell(const uint8_t *part, const struct dense_names *names, uint32_t entry,
                     uint8_t *out);

/* The same by index. NULL also if there is no such name, or if the list is not all below `out`. */
uint8_t *dense_put_name(struct dense_speller *speller, uint32_t index, uint8_t *out);

#endif
