/* Finds, for each unit, the nearest earlier run of units of each length that has the same shapes.
 */
#include <stdlib.h>

#include "host/codec/dense/encoder.h"

enum { HASH_BITS = 20, MAX_DEPTH = 48, MOST_TIES = 4 };

/* Binary search trees of the suffixes that share a hash, with the latest at the root. */
struct forest {
    const uint32_t *text;
    uint32_t size;
    uint32_t most_ties; /* matches to list for a unit that are no longer than a nearer one */
    uint32_t *root;     /* units are numbered from 1 here, so that 0 is none */
    uint32_t (*child)[2];
};

static uint32_t hash_of(const uint32_t *text, uint32_t length)
{
    uint32_t hash = 0;

    for (uint32_t i = 0; i < length; i++)
        hash = (dense_rotate(hash, 15) + text[i]) * 0x9e3779b1;
    return hash >> (32 - HASH_BITS);
}

static struct forest forest_new(const uint32_t *text, uint32_t size, uint32_t most_ties)
{
    return (struct forest){text, size, most_ties, allocate(1 << HASH_BITS, sizeof(uint32_t)),
                           allocate(size + 1, 2 * sizeof(uint32_t))};
}

static void forest_free(struct forest *forest)
{
    free(forest->root);
    free(forest->child);
}

/* Adds the suffix at `unit`, and lists each longer match that the walk from the root meets. */
static uint32_t *forest_insert(struct forest *forest, uint32_t unit, uint32_t hashed,
                               uint32_t *found)
{
    const uint32_t *text = forest->text + unit;
    uint32_t left = forest->size - unit;
    uint32_t limit = smaller(left, MAX_FOUND_LENGTH);
    uint32_t *link[2] = {&forest->child[unit + 1][0], &forest->child[unit + 1][1]};
    uint32_t shared[2] = {0, 0};
    uint32_t best = hashed - 1;
    uint32_t ties = forest->most_ties;

    if (left < hashed)
        return found;
    uint32_t *root = &forest->root[hash_of(text, hashed)];
    uint32_t node = *root;
    *root = unit + 1;
    for (uint32_t depth = 0; node && depth < MAX_DEPTH; depth++) {
        const uint32_t *other = forest->text + node - 1;
        uint32_t length = smaller(shared[0], shared[1]);

        while (length < limit && other[length] == text[length])
            length++;
        if (length > best || (length == best && length >= hashed && ties)) {
            ties -= length == best;
            best = length;
            *found++ = node - 1;
        }
        if (length == limit) {
            *link[0] = forest->child[node][0];
            *link[1] = forest->child[node][1];
            return found;
        }
        bool side = other[length] > text[length];
        *link[side] = node;
        link[side] = &forest->child[node][!side];
        shared[side] = length;
        node = *link[side];
    }
    *link[0] = *link[1] = 0;
    return found;
}

static int by_falling_source(const void *left, const void *right)
{
    return (int)*(const uint32_t *)right - (int)*(const uint32_t *)left;
}

void dense_find_matches(struct units *units)
{
    bool has_operands = units->kind != DENSE_UNIT_BYTE;
    uint32_t hashed = has_operands ? 2 : 3;
    uint32_t *whole = allocate(units->count + 1, sizeof *whole);
    uint32_t *latest = allocate(1 << HASH_BITS, sizeof *latest);
    /* Of two sources as long, the further may go on after a patch, or have better operands. */
    struct forest shapes = forest_new(units->shape, units->count, has_operands ? MOST_TIES : 0);
    struct forest wholes = forest_new(whole, units->count, 0);

    /* A source that has the same operands too is worth a longer distance. */
    for (uint32_t i = 0; has_operands && i < units->count; i++)
        whole[i] = units->shape[i] + units->value[i] * 0x2545f491;
    units->first_source = allocate(units->count + 1, sizeof *units->first_source);
    for (uint32_t i = 0; i < units->count; i++) {
        uint32_t found[2 * MAX_DEPTH + 1];
        uint32_t *end = found;

        if (i + hashed <= units->count) {
            uint32_t *slot =
                &latest[hash_of((has_operands ? whole : units->shape) + i, hashed - 1)];

            if (*slot)
                *end++ = *slot - 1;
            *slot = i + 1;
        }
        end = forest_insert(&shapes, i, hashed, end);
        if (has_operands) {
            end = forest_insert(&wholes, i, hashed, end);
            qsort(found, (size_t)(end - found), sizeof *found, by_falling_source);
        }
        for (const uint32_t *match = found; match < end; match++) {
            if (match == found || match[0] != match[-1])
                numbers_add(&units->sources, *match);
        }
        units->first_source[i + 1] = units->sources.count;
    }
    forest_free(&wholes);
    forest_free(&shapes);
    free(latest);
    free(whole);
}
