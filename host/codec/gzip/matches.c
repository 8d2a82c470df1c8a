/*
 * Finds, for each position and length, the nearest match. Positions whose first four bytes have
 * one hash form a binary search tree, newest at the root; inserting one passes its best matches.
 */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "host/codec/common_length.h"
#include "host/codec/gzip/slice.h"

enum { HASH_BITS = 16, HASHED_SIZE = 4, WINDOW = DEFLATE_WINDOW_SIZE };
/* A position writes one token for its triple, and one for each node that it visits. */
enum { MAX_VISITS = 32, MAX_FOUND = 1 + MAX_VISITS };
/* A run repeats a byte, a halfword or a word. Its positions would make a tree into a list. */
enum { RUN_PERIOD = 4, LONG_RUN = 96 };

/* A node is a position in `data`, plus WINDOW so that 0 is out of every position's reach. */
struct finder {
    const uint8_t *data;
    uint32_t size;
    uint32_t newest_triples[1 << HASH_BITS];
    uint32_t roots[1 << HASH_BITS];
    uint32_t children[WINDOW][2];
};

static inline uint32_t read_word(const uint8_t *bytes)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static inline uint32_t hash(uint32_t word)
{
    return word * 2654435761U >> (32 - HASH_BITS);
}

/* Inserts a position, and returns how many matches it has put in `found`. */
static inline uint32_t insert(struct finder *finder, uint32_t position, token *found)
{
    const uint8_t *here = finder->data + position;
    uint32_t left = finder->size - position;

    if (left < HASHED_SIZE)
        return 0;

    uint32_t limit = left < DEFLATE_MAX_LENGTH ? left : DEFLATE_MAX_LENGTH;
    uint32_t word = read_word(here), self = position + WINDOW;
    uint32_t *triple = &finder->newest_triples[hash(word << 8)], *root = &finder->roots[hash(word)];
    uint32_t distance = self - *triple, node = *root;
    uint32_t longest = DEFLATE_MIN_LENGTH;
    /* Where the next smaller and the next greater string will hang. */
    uint32_t *smaller = &finder->children[position % WINDOW][0], *greater = smaller + 1;

    /* The triple counts if it is in reach, and if it stops there: the tree has longer matches. */
    uint32_t difference = read_word(here - (distance < WINDOW ? distance : 0)) ^ word;
    uint32_t count = difference && !(difference << 8);

    found[0] = match_token(DEFLATE_MIN_LENGTH, distance);
    *triple = *root = self;
    for (uint32_t visits = 0; visits < MAX_VISITS && self - node < WINDOW; visits++) {
        const uint8_t *there = here - (self - node);
        uint32_t *children = finder->children[node % WINDOW];
        uint32_t length = common_length(here, there, 0, limit);

        found[count] = match_token(length, self - node);
        count += length > longest;
        longest = length > longest ? length : longest;
        if (length == limit) {
            *smaller = children[0];
            *greater = children[1];
            return count;
        }

        bool is_smaller = there[length] < here[length];

        *(is_smaller ? smaller : greater) = node;
        smaller = is_smaller ? &children[1] : smaller;
        greater = is_smaller ? greater : &children[0];
        node = children[is_smaller];
    }
    *smaller = *greater = 0;
    return count;
}

void gzip_find_matches(struct slice *slice)
{
    struct finder *finder = allocate(1, sizeof *finder);

    finder->data = slice->data - slice->history;
    finder->size = slice->history + slice->size;
    for (uint32_t position = 0, next_search = slice->history; position < finder->size; position++) {
        if (slice->matches.capacity - slice->matches.size < MAX_FOUND * sizeof(token))
            bytes_reserve(&slice->matches, slice->size + MAX_FOUND * sizeof(token));

        token *found = (token *)(slice->matches.data + slice->matches.size);
        uint32_t count = insert(finder, position, found);

        if (position < next_search || !count)
            continue;
        slice->match_counts[position - slice->history] = (uint8_t)count;
        slice->matches.size += count * sizeof(token);

        /* Little is gained by leaving a longest match early, or by indexing all of a long run. */
        if (token_length(found[0]) >= LONG_RUN && token_distance(found[0]) <= RUN_PERIOD) {
            next_search = position + token_length(found[0]);
            position = next_search - RUN_PERIOD - 1;
        } else if (token_length(found[count - 1]) == DEFLATE_MAX_LENGTH) {
            next_search = position + DEFLATE_MAX_LENGTH;
        }
    }
    free(finder);
}
