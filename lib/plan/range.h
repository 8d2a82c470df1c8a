/* Half-open ranges of physical addresses, and small sets of them. */
#ifndef LIB_PLAN_RANGE_H
#define LIB_PLAN_RANGE_H

#include <stdbool.h>
#include <stdint.h>

/* Ends stop here, so that rounding one up to a page cannot wrap. Linux drops that page too. */
#define ADDRESS_LIMIT 0xfffff000U

enum {
    PAGE_BYTES = 1 << 12,
    SECTION_BYTES = 1 << 20,
    RANGE_SET_CAPACITY = 16,
};

struct range {
    _Alignas(8) uint32_t start;
    uint32_t end;
};

/* A set that is full forgets its smallest range. */
struct range_set {
    uint32_t count;
    struct range ranges[RANGE_SET_CAPACITY];
};

static inline uint32_t range_size(struct range range)
{
    return range.end - range.start;
}

static inline bool range_is_empty(struct range range)
{
    return range.start >= range.end;
}

static inline bool range_contains(struct range outer, struct range inner)
{
    return outer.start <= inner.start && inner.end <= outer.end;
}

/* addr + size, or ADDRESS_LIMIT if that is less. */
uint32_t address_add(uint32_t addr, uint32_t size);

/* The part of [start, start + size) below ADDRESS_LIMIT. */
struct range range_at(uint32_t start, uint32_t size);
bool range_overlaps(struct range a, struct range b);

/* Grows both ends to a multiple of `unit`, a power of two. An empty range stays empty. */
struct range range_rounded(struct range range, uint32_t unit);

/* Keeps `range` apart from its neighbours, as a list would. */
void range_set_append(struct range_set *set, struct range range);

/* Merges `range` with those that it touches. */
void range_set_add(struct range_set *set, struct range range);
void range_set_remove(struct range_set *set, struct range range);

/* The member that holds `addr`, or an empty range. */
struct range range_set_find(const struct range_set *set, uint32_t addr);
bool range_set_contains(const struct range_set *set, struct range range);

/* Removes and returns the lowest aligned `size` bytes inside `bounds`, or an empty range. */
struct range range_set_take(struct range_set *set, struct range bounds, uint32_t size,
                            uint32_t alignment);

#endif
