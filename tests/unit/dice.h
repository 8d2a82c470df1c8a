/* Seeded random numbers that are the same everywhere. */
#ifndef TESTS_UNIT_DICE_H
#define TESTS_UNIT_DICE_H

#include <stdbool.h>
#include <stdint.h>

/* From 0 to `count` - 1, by SplitMix64. */
static inline uint32_t dice_below(uint64_t *state, uint32_t count)
{
    uint64_t mixed = *state += 0x9e3779b97f4a7c15;

    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((mixed >> 32) * count >> 32);
}

static inline bool dice_one_in(uint64_t *state, uint32_t count)
{
    return dice_below(state, count) == 0;
}

#endif
