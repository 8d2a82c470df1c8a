/* A set-associative array of tags, replaced at random as in all three cores' data caches. */
#ifndef QEMU_METER_CACHE_H
#define QEMU_METER_CACHE_H

#include <stdlib.h>

#include "qemu/meter/core.h"

struct line {
    uint32_t number; /* its address over the line size, plus one; 0 if empty */
    bool is_dirty, is_prefetched;
    uint64_t arrival;
};

struct cache {
    struct line *lines;
    unsigned line_bits, set_mask, ways;
};

static inline struct cache cache_create(struct geometry shape)
{
    if (!shape.size)
        return (struct cache){0};
    unsigned sets = shape.size / shape.line / shape.ways;
    struct line *lines = calloc(shape.size / shape.line, sizeof *lines);

    if (!lines)
        abort();
    return (struct cache){lines, (unsigned)__builtin_ctz(shape.line), sets - 1, shape.ways};
}

static inline uint32_t cache_address(const struct cache *cache, const struct line *line)
{
    return (line->number - 1) << cache->line_bits;
}

static inline struct line *cache_find(const struct cache *cache, uint32_t address)
{
    uint32_t number = (address >> cache->line_bits) + 1;
    struct line *set = cache->lines + (number & cache->set_mask) * cache->ways;

    for (unsigned way = 0; way < cache->ways; way++) {
        if (set[way].number == number)
            return &set[way];
    }
    return NULL;
}

/* Makes a line for `address`, and gives the one that it replaces. */
static inline struct line *cache_insert(struct cache *cache, uint32_t address, struct line *victim)
{
    static uint32_t random = 1;
    uint32_t number = (address >> cache->line_bits) + 1, set = number & cache->set_mask;

    random = random * 1664525 + 1013904223;
    struct line *line = &cache->lines[set * cache->ways + (random >> 24) % cache->ways];

    *victim = *line;
    *line = (struct line){.number = number};
    return line;
}

#endif
