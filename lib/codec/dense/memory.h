/* What a model remembers of operands, and the modes that draw on it. */
#ifndef LIB_CODEC_DENSE_MEMORY_H
#define LIB_CODEC_DENSE_MEMORY_H

#include "lib/codec/dense/operand.h"

/* Where an operand's value comes from. The number and the offset are those of its entry. */
enum dense_mode {
    DENSE_MODE_COPY,     /* the match's source: a call's target, or any other operand's bits */
    DENSE_MODE_MARK,     /* so many marks ahead */
    DENSE_MODE_RECENT,   /* the value of that age */
    DENSE_MODE_POPULAR,  /* the value of that rank */
    DENSE_MODE_ABSOLUTE, /* a top byte from another queue, plus the offset */
    DENSE_MODE_HERE,     /* the end of the unit, plus the offset */
    DENSE_MODE_CALLER,   /* the last mark's caller, plus the offset */
    DENSE_MODE_LOCAL,    /* so many landmarks ahead of the unit */
    DENSE_MODE_LANDMARK, /* so many after the last one used. Two modes, for three bits of anchor */
    DENSE_MODE_NEAR = DENSE_FIRST_NEAR_MODE, /* a recent value, by age from here, plus the offset */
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
    uint32_t landmark;  /* the last one used */
    uint32_t local;     /* no later than the first landmark after the last site */
    uint32_t base;      /* what the stub adds to the family's values: see bind.c */
    uint8_t latest;     /* in `recent` */
    uint8_t top_table;  /* for DENSE_MODE_ABSOLUTE */
    uint8_t unused[42]; /* in the stub, one ADD must reach any family */
};

struct dense_memory {
    struct dense_family_memory family[DENSE_FAMILIES];
    uint32_t high_half[DENSE_REGISTERS]; /* that a MOVW has left for a MOVT, or 0 */
};

DENSE_INLINE uint32_t dense_listed(struct dense_list list, uint32_t index)
{
    return index < list.count ? list.values[index] : 0;
}

DENSE_INLINE uint32_t dense_place_of(struct dense_anchor anchor, uint32_t value, uint32_t end)
{
    return value - anchor.bias + (end & anchor.relative_mask);
}

DENSE_INLINE enum dense_mode dense_mode_of(uint32_t tag)
{
    return (tag >> DENSE_SCALE_BITS) % DENSE_MODES;
}

DENSE_INLINE uint32_t dense_offset_of(uint32_t tag, uint32_t number)
{
    return number << tag % (1 << DENSE_SCALE_BITS);
}

DENSE_INLINE uint32_t dense_recent(const struct dense_family_memory *family, uint32_t age)
{
    return family->recent[(family->latest - age) % DENSE_RECENTS];
}

DENSE_INLINE uint32_t dense_resolve_landmark(const struct dense_landmarks *all,
                                             struct dense_family_memory *family, uint32_t tag,
                                             uint32_t number, uint32_t end)
{
    struct dense_anchor anchor = all->anchors[tag % DENSE_ANCHORS];

    if (dense_mode_of(tag) == DENSE_MODE_LOCAL) {
        while (family->local < all->list.count && all->list.values[family->local] < end)
            family->local++;
        family->landmark = family->local;
        anchor = (struct dense_anchor){0, 0};
    }
    family->landmark += number;
    return dense_listed(all->list, family->landmark) + anchor.bias - (end & anchor.relative_mask);
}

/*
 * The value that a tag and a number stand for, in any mode after DENSE_MODE_MARK. `given` is what
 * the offset is added to, or for a landmark the position after the unit.
 */
DENSE_INLINE uint32_t dense_resolve(struct dense_family_memory *family,
                                    const struct dense_landmarks *landmarks, uint32_t tag,
                                    uint32_t number, uint32_t given)
{
    enum dense_mode mode = dense_mode_of(tag);
    uint32_t value = dense_offset_of(tag, number);

    if (mode == DENSE_MODE_RECENT)
        return dense_recent(family, number);
    if (mode == DENSE_MODE_POPULAR)
        return dense_listed(family->popular, number);
    if (mode >= DENSE_MODE_NEAR)
        value += dense_recent(family, mode - DENSE_MODE_NEAR);
    else if (mode >= DENSE_MODE_LOCAL)
        value = dense_resolve_landmark(landmarks, family, tag, number, given);
    else
        value += given;
    return family->recent[++family->latest] = value;
}

#endif
