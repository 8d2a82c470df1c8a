/*
 * A tree as aligned words, for tree_scan.c and tree_walk.c. They run before there are caches,
 * where libfdt's bytewise loads take some ten times as long, and they go by the tokens, where
 * libfdt goes by sizes in the header that loaders get wrong.
 */
#ifndef LIB_PARAMS_TREE_WORDS_H
#define LIB_PARAMS_TREE_WORDS_H

#include <libfdt.h>
#include <stdbool.h>

/* To or from the tree's byte order. */
#define WORD(value) __builtin_bswap32(value)

/* True of the last word of a node's name. */
static inline bool has_zero_byte(uint32_t word)
{
    return ((word - 0x01010101U) & ~word & 0x80808080U) != 0;
}

/* Whether a node has this name, with or without a unit address. */
bool tree_name_matches(const char *name, const char *wanted, size_t length);

/* Whether a property's name is `wanted`. An offset outside the strings names nothing. */
bool tree_property_is(const void *tree, uint32_t name_offset, const char *wanted);

#endif
