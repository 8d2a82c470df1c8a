/* Operands: the addresses in units, which are coded apart from the rest of the unit. */
#ifndef LIB_CODEC_DENSE_OPERAND_H
#define LIB_CODEC_DENSE_OPERAND_H

#include "lib/codec/dense/model.h"

enum dense_operand {
    DENSE_NO_OPERAND,
    DENSE_POINTER,
    DENSE_ARM_BRANCH,
    DENSE_ARM_CALL,
    DENSE_ARM_LOAD,
    DENSE_ARM_MOVW,
    DENSE_ARM_MOVT,
    DENSE_THUMB_BRANCH8,
    DENSE_THUMB_BRANCH11,
    DENSE_THUMB_LOAD,
    DENSE_THUMB_BRANCH20,
    DENSE_THUMB_BRANCH24,
    DENSE_THUMB_CALL,
    DENSE_THUMB_MOVW,
    DENSE_THUMB_MOVT,
    DENSE_OPERAND_KINDS,
};

/* Operands of one family predict each other. The first three are positions in the part. */
enum dense_family {
    DENSE_BRANCHES,
    DENSE_CALLS,
    DENSE_LOADS,
    DENSE_ADDRESSES,
    DENSE_HIGH_HALVES,
    DENSE_FAMILIES,
};

DENSE_INLINE enum dense_family dense_family_of(enum dense_operand operand)
{
    switch (operand) {
    case DENSE_POINTER:
    case DENSE_ARM_MOVW:
    case DENSE_THUMB_MOVW:
        return DENSE_ADDRESSES;
    case DENSE_ARM_CALL:
    case DENSE_THUMB_CALL:
        return DENSE_CALLS;
    case DENSE_ARM_LOAD:
    case DENSE_THUMB_LOAD:
        return DENSE_LOADS;
    case DENSE_ARM_MOVT:
    case DENSE_THUMB_MOVT:
        return DENSE_HIGH_HALVES;
    default:
        return DENSE_BRANCHES;
    }
}

/* The value of the operand of `word`, were it at `position`. */
DENSE_INLINE uint32_t dense_operand_value(enum dense_operand operand, uint32_t word,
                                          uint32_t position)
{
    switch (operand) {
    case DENSE_ARM_BRANCH:
    case DENSE_ARM_CALL:
        return position + 8 + dense_sign_extend(word << 2, 26);
    case DENSE_ARM_LOAD:
        return position + 8 + (word & 0xfff);
    case DENSE_ARM_MOVW:
    case DENSE_ARM_MOVT:
        return (word >> 4 & 0xf000) | (word & 0xfff);
    case DENSE_THUMB_BRANCH8:
        return position + 4 + dense_sign_extend(word >> 16, 8) * 2;
    case DENSE_THUMB_BRANCH11:
        return position + 4 + dense_sign_extend(word >> 16, 11) * 2;
    case DENSE_THUMB_LOAD:
        return (position & ~3U) + 4 + (word >> 14 & 0x3fc);
    case DENSE_THUMB_BRANCH20:
        return position + 4 +
               dense_sign_extend((word >> 6 & 0x100000) | (word & 0x800) << 8 |
                                     (word & 0x2000) << 5 | (word >> 4 & 0x3f000) |
                                     (word & 0x7ff) << 1,
                                 21);
    case DENSE_THUMB_BRANCH24:
    case DENSE_THUMB_CALL:
        word ^= word & 0x4000000 ? 0 : 0x2800;
        return position + 4 +
               dense_sign_extend((word >> 2 & 0x1000000) | (word & 0x2000) << 10 |
                                     (word & 0x800) << 11 | (word >> 4 & 0x3ff000) |
                                     (word & 0x7ff) << 1,
                                 25);
    case DENSE_THUMB_MOVW:
    case DENSE_THUMB_MOVT:
        return (word >> 4 & 0xf700) | (word >> 15 & 0x800) | (word & 0xff);
    default:
        return word;
    }
}

/* The inverse: the bits that give `value`. */
DENSE_INLINE uint32_t dense_operand_bits(enum dense_operand operand, uint32_t value,
                                         uint32_t position)
{
    uint32_t offset = value - position - 4;

    switch (operand) {
    case DENSE_ARM_BRANCH:
    case DENSE_ARM_CALL:
        return (offset - 4) << 6 >> 8;
    case DENSE_ARM_LOAD:
        return (offset - 4) & 0xfff;
    case DENSE_ARM_MOVW:
    case DENSE_ARM_MOVT:
        return (value & 0xf000) << 4 | (value & 0xfff);
    case DENSE_THUMB_BRANCH8:
        return (offset & 0x1fe) << 15;
    case DENSE_THUMB_BRANCH11:
        return (offset & 0xffe) << 15;
    case DENSE_THUMB_LOAD:
        return ((offset + (position & 2)) & 0x3fc) << 14;
    case DENSE_THUMB_BRANCH20:
        return (offset & 0x100000) << 6 | (offset >> 8 & 0x800) | (offset >> 5 & 0x2000) |
               (offset & 0x3f000) << 4 | (offset >> 1 & 0x7ff);
    case DENSE_THUMB_BRANCH24:
    case DENSE_THUMB_CALL:
        return ((offset >> 10 & 0x2000) | (offset >> 11 & 0x800) | (offset & 0x3ff000) << 4 |
                (offset >> 1 & 0x7ff)) ^
               (offset & 0x1000000 ? 0x4000000 : 0x2800);
    case DENSE_THUMB_MOVW:
    case DENSE_THUMB_MOVT:
        return (value & 0xf700) << 4 | (value & 0x800) << 15 | (value & 0xff);
    default:
        return value;
    }
}

DENSE_INLINE uint32_t dense_operand_mask(enum dense_operand operand)
{
    static const uint32_t masks[DENSE_OPERAND_KINDS] = {
        [DENSE_POINTER] = 0xffffffff,        [DENSE_ARM_BRANCH] = 0x00ffffff,
        [DENSE_ARM_CALL] = 0x00ffffff,       [DENSE_ARM_LOAD] = 0x00000fff,
        [DENSE_ARM_MOVW] = 0x000f0fff,       [DENSE_ARM_MOVT] = 0x000f0fff,
        [DENSE_THUMB_BRANCH8] = 0x00ff0000,  [DENSE_THUMB_BRANCH11] = 0x07ff0000,
        [DENSE_THUMB_LOAD] = 0x00ff0000,     [DENSE_THUMB_BRANCH20] = 0x043f2fff,
        [DENSE_THUMB_BRANCH24] = 0x07ff2fff, [DENSE_THUMB_CALL] = 0x07ff2fff,
        [DENSE_THUMB_MOVW] = 0x040f70ff,     [DENSE_THUMB_MOVT] = 0x040f70ff,
    };

    return operand < DENSE_OPERAND_KINDS ? masks[operand] : 0;
}

DENSE_INLINE uint32_t dense_with_operand(enum dense_operand operand, uint32_t word, uint32_t value,
                                         uint32_t position)
{
    return (word & ~dense_operand_mask(operand)) | dense_operand_bits(operand, value, position);
}

/* A MOVW's value is a whole address. The next MOVT to its register takes the high half. */
DENSE_INLINE bool dense_is_movw(enum dense_operand operand)
{
    return operand == DENSE_ARM_MOVW || operand == DENSE_THUMB_MOVW;
}

DENSE_INLINE uint32_t dense_moved_register(enum dense_unit unit, uint32_t word)
{
    return word >> (unit == DENSE_UNIT_WORD ? 12 : 8) & 15;
}

#endif
