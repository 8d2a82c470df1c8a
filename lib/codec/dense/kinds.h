/* The kinds of form. A kind says all that the decoder must do with a unit. */
#ifndef LIB_CODEC_DENSE_KINDS_H
#define LIB_CODEC_DENSE_KINDS_H

#include "lib/codec/dense/operand.h"

enum dense_role {
    DENSE_PLAIN,
    DENSE_OPEN,   /* its top byte is not the form's, but comes from a queue */
    DENSE_PATCH,  /* its fields are changes to the unit at the last distance */
    DENSE_ENDING, /* execution does not go on to the next unit, so a mark follows */
};

struct dense_kind {
    uint8_t unit, size, role, operand;
};

enum { DENSE_FIRST_WIDE_KIND = 11 };

/* tokens.S lists its code in the same order. */
DENSE_INLINE struct dense_kind dense_kind(uint32_t number)
{
    static const struct dense_kind kinds[DENSE_KINDS] = {
        {DENSE_UNIT_WORD, 4, DENSE_PLAIN, DENSE_NO_OPERAND},
        {DENSE_UNIT_WORD, 4, DENSE_OPEN, DENSE_NO_OPERAND},
        {DENSE_UNIT_WORD, 4, DENSE_PATCH, DENSE_NO_OPERAND},
        {DENSE_UNIT_WORD, 4, DENSE_ENDING, DENSE_NO_OPERAND},
        {DENSE_UNIT_WORD, 4, DENSE_PLAIN, DENSE_POINTER},
        {DENSE_UNIT_WORD, 4, DENSE_ENDING, DENSE_ARM_BRANCH},
        {DENSE_UNIT_WORD, 4, DENSE_PLAIN, DENSE_ARM_BRANCH},
        {DENSE_UNIT_WORD, 4, DENSE_PLAIN, DENSE_ARM_CALL},
        {DENSE_UNIT_WORD, 4, DENSE_PLAIN, DENSE_ARM_LOAD},
        {DENSE_UNIT_WORD, 4, DENSE_PLAIN, DENSE_ARM_MOVW},
        {DENSE_UNIT_WORD, 4, DENSE_PLAIN, DENSE_ARM_MOVT},
        [DENSE_FIRST_WIDE_KIND] = {DENSE_UNIT_THUMB, 4, DENSE_PLAIN, DENSE_NO_OPERAND},
        {DENSE_UNIT_THUMB, 4, DENSE_OPEN, DENSE_NO_OPERAND},
        {DENSE_UNIT_THUMB, 4, DENSE_PATCH, DENSE_NO_OPERAND},
        {DENSE_UNIT_THUMB, 4, DENSE_ENDING, DENSE_NO_OPERAND},
        {DENSE_UNIT_THUMB, 4, DENSE_ENDING, DENSE_THUMB_BRANCH24},
        {DENSE_UNIT_THUMB, 4, DENSE_PLAIN, DENSE_THUMB_BRANCH20},
        {DENSE_UNIT_THUMB, 4, DENSE_PLAIN, DENSE_THUMB_CALL},
        {DENSE_UNIT_THUMB, 4, DENSE_PLAIN, DENSE_THUMB_MOVW},
        {DENSE_UNIT_THUMB, 4, DENSE_PLAIN, DENSE_THUMB_MOVT},
        {DENSE_UNIT_THUMB, 2, DENSE_PLAIN, DENSE_NO_OPERAND},
        {DENSE_UNIT_THUMB, 2, DENSE_PATCH, DENSE_NO_OPERAND},
        {DENSE_UNIT_THUMB, 2, DENSE_ENDING, DENSE_NO_OPERAND},
        {DENSE_UNIT_THUMB, 2, DENSE_ENDING, DENSE_THUMB_BRANCH11},
        {DENSE_UNIT_THUMB, 2, DENSE_PLAIN, DENSE_THUMB_BRANCH8},
        {DENSE_UNIT_THUMB, 2, DENSE_PLAIN, DENSE_THUMB_LOAD},
    };

    return kinds[number];
}

/* A site is a unit that even a match cannot simply copy. */
DENSE_INLINE bool dense_is_site(struct dense_kind kind)
{
    return kind.operand || kind.role == DENSE_ENDING;
}

/* What a unit that ends at `end` points to while it waits for a mark. */
DENSE_INLINE uint32_t dense_stand_in(uint32_t end)
{
    return end + DENSE_STAND_IN;
}

#endif
