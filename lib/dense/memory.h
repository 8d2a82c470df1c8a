/* What a model remembers of operands, and the modes that draw on it. */
#ifndef LIB_DENSE_MEMORY_H
#define LIB_DENSE_MEMORY_H

#include "lib/dense/operand.h"

enum dense_mode {
    DENSE_MODE_COPY, /* from the match's source: a call's target, or any other operand's bits */
    DENSE_MODE_MARK,
    DENSE_MODE_RECENT,
    DENSE_MODE_POPULAR,
    DENSE_MODE_ABSOLUTE,
    DENSE_MODE_HERE,
    DENSE_MODE_ORIGIN,
    DENSE_MODE_NEAR, /* plus the age of a recent value */
    DENSE_MODES = 16,
};

struct dense_family_memory {
    uint32_t recent[DENSE_RECENTS];
    uint32_t popular_count;
    uint32_t *popular;
    uint8_t latest; /* in `recent` */
};

struct dense_memory {
    uint32_t last_mode;
    uint32_t high_half[DENSE_REGISTERS]; /* that a MOVW has left for a MOVT, or 0 */
    struct dense_family_memory family[DENSE_FAMILIES];
};

DENSE_INLINE uint32_t dense_operand_context(const struct dense_memory *memory, bool is_copied)
{
    return memory->last_mode * 2 + is_copied;
}

/* Whether a number follows the symbol. If not, the symbol's low bits stand for one. */
DENSE_INLINE bool dense_mode_has_number(uint32_t mode)
{
    return mode > DENSE_MODE_RECENT;
}

DENSE_INLINE uint32_t dense_recent(const struct dense_family_memory *family, uint32_t age)
{
    return family->recent[(family->latest - age) % DENSE_RECENTS];
}

/*
 * The value that an operand's symbol and number stand for. `given` is what the block offers in
 * the symbol's mode: a copied value, a mark, an origin, or the position after the unit.
 */
DENSE_INLINE uint32_t dense_resolve(struct dense_memory *memory, enum dense_family kind,
                                    uint32_t symbol, uint32_t number, uint32_t given)
{
    struct dense_family_memory *family = &memory->family[kind];
    uint32_t mode = memory->last_mode = symbol >> DENSE_MODE_SHIFT;
    uint32_t value = number << (symbol >> DENSE_SCALE_SHIFT & 3);

    if (mode <= DENSE_MODE_MARK)
        return given;
    if (mode == DENSE_MODE_RECENT)
        return dense_recent(family, symbol);
    if (mode == DENSE_MODE_POPULAR)
        return number < family->popular_count ? family->popular[number] : 0;
    if (mode != DENSE_MODE_ABSOLUTE)
        value += mode < DENSE_MODE_NEAR ? given : dense_recent(family, mode - DENSE_MODE_NEAR);
    return family->recent[++family->latest] = value;
}

#endif
