#include "lib/plan/range.h"

uint32_t address_add(uint32_t addr, uint32_t size)
{
    return addr >= ADDRESS_LIMIT || size >= ADDRESS_LIMIT - addr ? ADDRESS_LIMIT : addr + size;
}

struct range range_at(uint32_t start, uint32_t size)
{
    return (struct range){address_add(start, 0), address_add(start, size)};
}

bool range_overlaps(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end && !range_is_empty(a) && !range_is_empty(b);
}

struct range range_rounded(struct range range, uint32_t unit)
{
    if (range_is_empty(range))
        return range;
    return (struct range){range.start & -unit, address_add(range.end, -range.end & (unit - 1))};
}

void range_set_append(struct range_set *set, struct range range)
{
    struct range *slot = &set->ranges[set->count];

    if (range_is_empty(range))
        return;
    if (set->count < RANGE_SET_CAPACITY) {
        set->count++;
    } else {
        slot = &range;
        for (uint32_t i = 0; i < RANGE_SET_CAPACITY; i++) {
            if (range_size(set->ranges[i]) < range_size(*slot))
                slot = &set->ranges[i];
        }
    }
    *slot = range;
}

void range_set_add(struct range_set *set, struct range range)
{
    if (range_is_empty(range))
        return;
    for (uint32_t i = set->count; i-- > 0;) {
        struct range *member = &set->ranges[i];

        if (member->start > range.end || range.start > member->end)
            continue;
        if (member->start < range.start)
            range.start = member->start;
        if (member->end > range.end)
            range.end = member->end;
        *member = set->ranges[--set->count];
    }
    range_set_append(set, range);
}

void range_set_remove(struct range_set *set, struct range range)
{
    for (uint32_t i = set->count; i-- > 0;) {
        struct range member = set->ranges[i];

        if (!range_overlaps(member, range))
            continue;
        set->ranges[i] = set->ranges[--set->count];
        range_set_append(set, (struct range){member.start, range.start});
        range_set_append(set, (struct range){range.end, member.end});
    }
}

struct range range_set_find(const struct range_set *set, uint32_t addr)
{
    for (uint32_t i = 0; i < set->count; i++) {
        if (set->ranges[i].start <= addr && addr < set->ranges[i].end)
            return set->ranges[i];
    }
    return (struct range){0, 0};
}

bool range_set_contains(const struct range_set *set, struct range range)
{
    return range.end <= range_set_find(set, range.start).end;
}

struct range range_set_take(struct range_set *set, struct range bounds, uint32_t size,
                            uint32_t alignment)
{
    struct range lowest = {0, 0};

    for (uint32_t i = 0; i < set->count; i++) {
        struct range member = set->ranges[i];
        uint32_t start = member.start > bounds.start ? member.start : bounds.start;
        uint32_t end = member.end < bounds.end ? member.end : bounds.end;

        start = address_add(start, -start & (alignment - 1));
        if (start < end && size <= end - start && (!lowest.end || start < lowest.start))
            lowest = (struct range){start, start + size};
    }
    range_set_remove(set, lowest);
    return lowest;
}
