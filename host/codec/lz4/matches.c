#include "host/codec/lz4/matches.h"

#include <endian.h>
#include <string.h>

enum { WINDOW = LZ4_MAX_OFFSET + 1 };

inline uint32_t matches_extend(const uint8_t *a, const uint8_t *b, uint32_t length, uint32_t limit)
{
    for (uint64_t x, y; length + sizeof x <= limit; length += sizeof x) {
        memcpy(&x, a + length, sizeof x);
        memcpy(&y, b + length, sizeof y);
        if (x != y)
            return length + (uint32_t)__builtin_ctzll(le64toh(x ^ y)) / 8;
    }
    while (length < limit && a[length] == b[length])
        length++;
    return length;
}

static uint32_t hash(const uint8_t *bytes)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return le32toh(word) * 2654435761U >> (32 - HASH_BITS);
}

struct search {
    const struct match_finder *finder;
    uint32_t position;
    uint32_t longest;
    struct match *matches;
    size_t count;
};

static void note_match(struct search *search, uint32_t length, uint32_t offset)
{
    uint32_t usable = lz4_match_is_allowed(offset, length) ? length : offset;

    search->matches[search->count] = (struct match){usable, offset};
    search->count += usable > search->longest;
    search->longest = usable > search->longest ? usable : search->longest;
}

/*
 * A subtree that a search passes by has no longer match than the node that it hangs from. But if
 * that one overlaps, it may have the longest that is allowed. `bound` is that node's length.
 */
// NOLINTNEXTLINE(misc-no-recursion): each level is further back, and at most a short match
static void search_passed_tree(struct search *search, uint32_t node, uint32_t bound)
{
    const uint8_t *here = search->finder->block.data + search->position;

    for (int visits = 0; visits < MAX_VISITS && search->longest < bound; visits++) {
        uint32_t offset = search->position + WINDOW - node;

        if (offset > LZ4_MAX_OFFSET)
            break;

        const uint8_t *there = here - offset;
        const uint32_t *children = search->finder->children[node % WINDOW];
        uint32_t length = matches_extend(here, there, 0, bound);
        bool greater = there[length] > here[length];

        note_match(search, length, offset);
        if (!lz4_match_is_allowed(offset, length))
            search_passed_tree(search, children[greater], length);
        node = children[!greater];
    }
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
    struct search search = {finder, position, LZ4_MIN_MATCH - 1, matches, 0};
    struct {
        uint32_t node, bound;
    } passed[LZ4_SHORT_MATCH]; /* one for each offset that can overlap */
    size_t passed_count = 0;

    *root = position + WINDOW;
    for (int visits = 0; visits < MAX_VISITS; visits++) {
        uint32_t offset = position + WINDOW - node;

        if (offset > LZ4_MAX_OFFSET)
            break;

        const uint8_t *there = here - offset;
        uint32_t *children = finder->children[node % WINDOW];
        uint32_t length = matches_extend(here, there, 0, limit);

        note_match(&search, length, offset);
        if (length == limit) {
            memcpy(last_children, children, sizeof last_children);
            break;
        }

        bool greater = there[length] > here[length];

        if (!lz4_match_is_allowed(offset, length)) {
            passed[passed_count].node = children[greater];
            passed[passed_count++].bound = length;
        }
        *link[greater] = node;
        link[greater] = &children[!greater];
        node = children[!greater];
    }
    *link[0] = last_children[0];
    *link[1] = last_children[1];
    for (size_t i = 0; i < passed_count; i++)
        search_passed_tree(&search, passed[i].node, passed[i].bound);
    return search.count;
}
