#include "host/codec/lz4/matches.h"

#include <endian.h>
#include <string.h>

#include "host/codec/common_length.h"

enum { WINDOW = LZ4_MAX_OFFSET + 1 };

static uint32_t hash(const uint8_t *bytes)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return le32toh(word) * 2654435761U >> (32 - HASH_BITS);
}

size_t matches_find(struct match_finder *finder, uint32_t position, struct match *matches)
{
    const uint8_t *here = finder->block.data + position;
    size_t left = finder->block.size - position;
    uint32_t limit = left < SORTED_LENGTH ? (uint32_t)left : SORTED_LENGTH;
    uint32_t *root = &finder->roots[hash(here)];
    uint32_t node = *root;
    /* Where the next smaller and the next greater string will hang. */
    uint32_t *link[2] = {&finder->children[position % WINDOW][0],
                         &finder->children[position % WINDOW][1]};
    uint32_t last_children[2] = {0, 0};
    uint32_t longest[2] = {LZ4_MIN_MATCH - 1, LZ4_MIN_MATCH - 1}; /* in older and fresh output */
    size_t count = 0;

    *root = position + WINDOW;
    for (int visits = 0; visits < MAX_VISITS; visits++) {
        uint32_t offset = position + WINDOW - node;

        if (offset > LZ4_MAX_OFFSET)
            break;

        const uint8_t *there = here - offset;
        uint32_t *children = finder->children[node % WINDOW];
        uint32_t length = common_length(here, there, 0, limit);
        uint32_t *record = &longest[offset < FRESH_OUTPUT];

        matches[count] = (struct match){length, offset};
        count += length > *record;
        *record = length > *record ? length : *record;
        if (length == limit) {
            memcpy(last_children, children, sizeof last_children);
            break;
        }

        bool greater = there[length] > here[length];

        *link[greater] = node;
        link[greater] = &children[!greater];
        node = children[!greater];
    }
    *link[0] = last_children[0];
    *link[1] = last_children[1];
    return count;
}
