/* How a match is spelt in symbols, for the parser that prices it and for emit.c. */
#ifndef HOST_CODEC_DENSE_TOKENS_H
#define HOST_CODEC_DENSE_TOKENS_H

#include "host/codec/dense/encoder.h"

enum reach { NEAR_MATCH, FAR_MATCH, REPEATED_MATCH };

/* A distance as the stream has it. */
struct coded_distance {
    enum reach reach;
    uint32_t number;
};

/* Small numbers are exact in their symbol. Others have two bits there, and the rest raw. */
static inline uint32_t distance_symbol(uint32_t number)
{
    enum { EXACT_BITS = 5, PRECISION = 2 };

    return number_symbol(number, number < 1 << EXACT_BITS ? EXACT_BITS : PRECISION);
}

static inline struct coded_distance code_distance(const struct model *model,
                                                  const struct block *block, uint32_t unit,
                                                  uint32_t distance, uint32_t last_distance)
{
    const struct units *units = model->units;
    uint32_t into_block = (units->position[unit] - block->position) >> units->kind;

    if (distance == last_distance)
        return (struct coded_distance){REPEATED_MATCH, 0};
    if (distance > into_block && distance << units->kind >= model->tuning.far_bytes)
        return (struct coded_distance){FAR_MATCH, distance - into_block};
    return (struct coded_distance){NEAR_MATCH, distance};
}

static inline uint32_t match_head(enum dense_unit unit, enum reach reach, uint32_t length)
{
    if (unit == DENSE_UNIT_BYTE)
        return DENSE_BYTE_NEAR + reach * DENSE_MAX_BYTE_MATCH + length - 1;
    return DENSE_HEAD_NEAR + reach * DENSE_SHORT_LENGTHS + dense_distance_context(length);
}

static inline bool has_length_symbol(enum dense_unit unit, uint32_t length)
{
    return unit != DENSE_UNIT_BYTE && length >= DENSE_SHORT_LENGTHS;
}

static inline uint32_t distance_context(enum reach reach, uint32_t length)
{
    return reach == FAR_MATCH ? DENSE_FAR_CONTEXT : dense_distance_context(length);
}

/* The context of the head that follows a token of this kind, whose last unit is `unit`. */
static inline uint32_t context_after(const struct model *model, enum token_kind kind, uint32_t unit)
{
    const struct units *units = model->units;

    if (units->kind == DENSE_UNIT_BYTE)
        return BYTE_CONTEXT + units->head[unit] + (kind == TOKEN_LITERAL ? 0U : DENSE_AFTER_MATCH);
    return kind == TOKEN_LITERAL ? model->forms[units->head[unit]].after_literal
                                 : model->forms[units->form[unit]].after_match;
}

/* The last distance at the start of a block. The first of a part has none: this leads to no unit.
 */
static inline uint32_t first_distance(const struct block *block)
{
    return block->position ? 1 : MAX_PART_SIZE;
}

/* The unit at `distance` before `unit`, plus one; or 0. */
static inline uint32_t unit_before(const struct units *units, uint32_t unit, uint32_t distance)
{
    uint32_t place = units->position[unit] >> units->kind;

    return distance > place ? 0 : units->index_at[place - distance];
}

static inline uint32_t name_step(uint32_t from, uint32_t to)
{
    return to < from ? from - to : to - from;
}

#endif
