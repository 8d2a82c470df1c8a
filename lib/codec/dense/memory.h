/* What a model remembers of operands, and the modes that draw on it. */
#ifndef LIB_CODEC_DENSE_MEMORY_H
#define LIB_CODEC_DENSE_MEMORY_H

#include "lib/codec/dense/operand.h"

enum dense_mode {
    DENSE_MODE_COPY, /* from the match's source: a call's target, or any other operand's bits */
    DENSE_MODE_MARK,
    DENSE_MODE_RECENT,
    DENSE_MODE_POPULAR,
    DENSE_MODE_ABSOLUTE,
    DENSE_MODE_HERE,
    DENSE_MODE_ORIGIN,
    DENSE_MODE_LOCAL,
    DENSE_MODE_LANDMARK, /* and the next; the three bits from the scale up choose an anchor */
    DENSE_MODE_NEAR = DENSE_MODE_LANDMARK + 2, /* plus the age of a recent value */
    DENSE_MODES = 16,
};

struct dense_list {
    uint32_t count;
    uint32_t *values;
};

/* Turns a position into a word of data. If relative, the word's own end is taken off. */
struct dense_anchor {
    uint32_t bias, relative_mask;
};

/* Positions, most often those of all functions, that the operands of a part can count in. */
struct dense_landmarks {
    struct dense_anchor anchors[DENSE_ANCHORS];
    struct dense_list list;
};

struct dense_family_memory {
    uint32_t recent[DENSE_RECENTS];
    struct dense_list popular;
    uint32_t landmark; /* the last one used */
    uint32_t local;    /* no later than the first landmark after the last site */
    uint8_t latest;    /* in `recent` */
};

struct dense_memory {
    uint32_t last_mode;
    uint32_t high_half[DENSE_REGISTERS]; /* that a MOVW has left for a MOVT, or 0 */
    const struct dense_landmarks *landmarks;
    struct dense_family_memory family[DENSE_FAMILIES];
};

DENSE_INLINE uint32_t dense_listed(struct dense_list list, uint32_t index)
{
    return index < list.count ? list.values[index] : 0;
}

DENSE_INLINE uint32_t dense_place_of(struct dense_anchor anchor, uint32_t value, uint32_t end)
{
    return value - anchor.bias + (end & anchor.relative_mask);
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

DENSE_INLINE uint32_t dense_resolve_landmark(const struct dense_landmarks *all,
                                             struct dense_family_memory *family, uint32_t symbol,
                                             uint32_t number, uint32_t end)
{
    struct dense_anchor anchor = all->anchors[(symbol >> DENSE_SCALE_SHIFT) % DENSE_ANCHORS];

    if (symbol >> DENSE_MODE_SHIFT == DENSE_MODE_LOCAL) {
        while (family->local < all->list.count && all->list.values[family->local] < end)
            family->local++;
        family->landmark = family->local;
        anchor = (struct dense_anchor){0, 0};
    }
    family->landmark += number;
    return dense_listed(all->list, family->landmark) + anchor.bias - (end & anchor.relative_mask);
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
        return dense_listed(family->popular, number);
    if (mode >= DENSE_MODE_NEAR)
        value += dense_recent(family, mode - DENSE_MODE_NEAR);
    else if (mode >= DENSE_MODE_LOCAL)
        value = dense_resolve_landmark(memory->landmarks, family, symbol, number, given);
    else if (mode != DENSE_MODE_ABSOLUTE)
        value += given;
    return family->recent[++family->latest] = value;
}

#endif
