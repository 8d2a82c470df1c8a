/* How dense sees an Image as units, for encoder and decoder. docs/dense-format.md defines it. */
#ifndef LIB_CODEC_DENSE_MODEL_H
#define LIB_CODEC_DENSE_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/codec/dense/constants.h"

#define DENSE_INLINE static inline __attribute__((always_inline))

enum dense_part_kind { DENSE_PART_STORED, DENSE_PART_MODELLED };
enum { DENSE_PART_KIND_BITS = 7, DENSE_PART_SIZE_BITS = 25 };

/* How a part gives the room that its queues need. */
enum { DENSE_ROOM_BITS = 11, DENSE_ROOM_UNIT = 1024 };

/* Kind DENSE_BLOCK_MODELLED + n uses model n. */
enum dense_block_kind { DENSE_BLOCK_STORED, DENSE_BLOCK_ZEROS, DENSE_BLOCK_MODELLED };

enum dense_unit {
    DENSE_UNIT_BYTE = DENSE_BYTE_SHIFT,
    DENSE_UNIT_THUMB = DENSE_THUMB_SHIFT,
    DENSE_UNIT_WORD = DENSE_WORD_SHIFT,
    DENSE_UNIT_KINDS,
};

/* What a stream's bytes are spent on. A model names one of those before DENSE_STORED. */
enum dense_content {
    DENSE_CODE,
    DENSE_DATA,
    DENSE_STRINGS,
    DENSE_STORED,
    DENSE_DESCRIPTIONS,
    DENSE_CONTENTS,
};

/* A model has a list of tables for each. */
enum dense_use {
    DENSE_FOR_HEADS, /* and for top bytes */
    DENSE_FOR_FIRST_FIELDS,
    DENSE_FOR_SECOND_FIELDS,
    DENSE_FOR_MATCHES,
    DENSE_FOR_OPERANDS,
    DENSE_USES,
};

/* The gaps between values have a topic for each size of group up to this, in bits. */
enum { DENSE_GAP_CLASSES = 6 };

/* The tables for the numbers that describe models and blocks. */
enum dense_topic {
    DENSE_TOPIC_COUNT,
    DENSE_TOPIC_FORM,
    DENSE_TOPIC_KEY_RUN,
    DENSE_TOPIC_MAP_TABLE,
    DENSE_TOPIC_MAP_RUN,
    DENSE_TOPIC_POPULAR,
    DENSE_TOPIC_LANDMARK,
    DENSE_TOPIC_BLOCK_KIND,
    DENSE_TOPIC_BLOCK_SIZE,
    DENSE_TOPIC_CELL,
    DENSE_TOPIC_FIRST_VALUE,                                /* plus the use */
    DENSE_TOPIC_GAP = DENSE_TOPIC_FIRST_VALUE + DENSE_USES, /* plus dense_gap_class */
    DENSE_TOPIC_QUEUE_SIZE = DENSE_TOPIC_GAP + 2 * DENSE_GAP_CLASSES,
    DENSE_TOPICS,
};

/* A number without a table is its length in this many bits, then all but its top bit. */
enum { DENSE_LENGTH_BITS = 5 };

/* What a cell of a table holds. Lower codes are the bits of a full group. */
enum { DENSE_CELL_PARTIAL = 11, DENSE_CELL_ESCAPE = 12 /* above: as that many cells before */ };

enum { DENSE_REGISTERS = 16, DENSE_BYTE_CONTEXTS = 2 * DENSE_AFTER_MATCH };

typedef uint16_t __attribute__((may_alias)) dense_half;
typedef uint32_t __attribute__((may_alias)) dense_word;

DENSE_INLINE uint32_t dense_rotate(uint32_t word, uint32_t count)
{
    return word >> (count & 31) | word << (-count & 31);
}

DENSE_INLINE uint32_t dense_sign_extend(uint32_t value, uint32_t bits)
{
    return (uint32_t)((int32_t)(value << (32 - bits)) >> (32 - bits));
}

DENSE_INLINE uint32_t dense_raw_bits(uint32_t symbol)
{
    return symbol % (1 << DENSE_TOP_SHIFT);
}

DENSE_INLINE uint32_t dense_gap_class(enum dense_use use, uint32_t group_bits)
{
    return (group_bits < DENSE_GAP_CLASSES ? group_bits : DENSE_GAP_CLASSES) - 1 +
           (use == DENSE_FOR_HEADS ? 0 : DENSE_GAP_CLASSES);
}

DENSE_INLINE uint32_t dense_distance_context(uint32_t length)
{
    return length < DENSE_SHORT_LENGTHS ? length : 0;
}

DENSE_INLINE uint32_t dense_key_count(enum dense_unit unit)
{
    return unit == DENSE_UNIT_WORD ? 0x10000 : 0x2a00;
}

/* The bits of a unit that decide its form. Wide Thumb branches have some in their second half. */
DENSE_INLINE uint32_t dense_key(enum dense_unit unit, uint32_t word)
{
    if (unit == DENSE_UNIT_WORD)
        return word >> 16;
    return word >> 20 < DENSE_FIRST_WIDE_KEY ? word >> 22 : (word >> 20) + ((word & 0xd000) >> 3);
}

/* In bytes, from the unit as dense_load gives it. */
DENSE_INLINE uint32_t dense_unit_size(enum dense_unit unit, uint32_t word)
{
    return unit == DENSE_UNIT_THUMB && word >> 20 >= DENSE_FIRST_WIDE_KEY ? 4 : 1U << unit;
}

/* A Thumb unit has its first halfword on top. Below a narrow one is whatever follows it. */
DENSE_INLINE uint32_t dense_load(enum dense_unit unit, const uint8_t *at)
{
    const dense_half *half = (const dense_half *)at;

    if (unit == DENSE_UNIT_THUMB)
        return (uint32_t)half[0] << 16 | half[1];
    return unit == DENSE_UNIT_WORD ? *(const dense_word *)at : *at;
}

DENSE_INLINE void dense_store(enum dense_unit unit, uint8_t *at, uint32_t word, uint32_t size)
{
    dense_half *half = (dense_half *)at;

    if (unit == DENSE_UNIT_WORD) {
        *(dense_word *)at = word;
        return;
    }
    half[0] = (uint16_t)(word >> 16);
    if (size == 4)
        half[1] = (uint16_t)word;
}

#endif
