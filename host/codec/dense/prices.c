/* What symbols cost before there are tables, and what they cost besides their own bits. */
#include <string.h>

#include "host/codec/dense/encoder.h"

/* The decoder's time, in cycles of a small in-order core. */
enum { HEAD_CYCLES = 32, BYTE_HEAD_CYCLES = 22, FIELD_CYCLES = 32, NUMBER_CYCLES = 25 };
enum { MATCH_CYCLES = 60, NAME_CYCLES = 450, NEAR_MISS_CYCLES = 10, FAR_MISS_CYCLES = 100 };
/* Sources this many bits of bytes away have left the first cache, or the second. */
enum { NEAR_MISS_BITS = 12, FAR_MISS_BITS = 16 };

struct tuning dense_tuning(bool is_thumb)
{
    /* A Thumb kernel has more symbols for its size, so it must give up more bytes for speed. */
    if (is_thumb)
        return (struct tuning){DENSE_MAX_BLOCK / 2, 10000, 20, 28, 90};
    return (struct tuning){DENSE_MAX_BLOCK, 2000, 8, 300, 10};
}

static bool begins_number(uint32_t stream, uint32_t value)
{
    return stream == DENSE_FOR_MATCHES ||
           (stream >= DENSE_FOR_OPERANDS && dense_mode_has_number(value >> DENSE_MODE_SHIFT));
}

static uint32_t cycles_of(enum dense_unit unit, uint32_t stream, uint32_t value)
{
    uint32_t distance_bits = bit_length(value >> DENSE_TOP_SHIFT) + dense_raw_bits(value) + unit;

    if (stream == DENSE_FOR_HEADS && value >= DENSE_BYTE_NAME)
        return NAME_CYCLES;
    if (stream == DENSE_FOR_HEADS && unit == DENSE_UNIT_BYTE)
        return BYTE_HEAD_CYCLES + (value >= DENSE_BYTE_MATCH) * MATCH_CYCLES;
    if (stream == DENSE_FOR_HEADS)
        return HEAD_CYCLES + (value >= DENSE_FORMS) * MATCH_CYCLES;
    if (is_field_stream(stream))
        return FIELD_CYCLES;
    if (stream == DENSE_FOR_MATCHES && distance_bits > NEAR_MISS_BITS)
        return NUMBER_CYCLES + (distance_bits > FAR_MISS_BITS ? FAR_MISS_CYCLES : NEAR_MISS_CYCLES);
    return begins_number(stream, value) * NUMBER_CYCLES;
}

uint32_t dense_surcharge(const struct model *model, uint32_t stream, uint32_t value)
{
    return begins_number(stream, value) * dense_raw_bits(value) * BIT +
           cycles_of(model->units->kind, stream, value) * BIT / model->tuning.cycles_per_bit;
}

static uint32_t guess_bits(enum dense_unit unit, uint32_t stream, uint32_t value)
{
    if (stream == DENSE_FOR_HEADS)
        return unit == DENSE_UNIT_BYTE && value < DENSE_BYTE_MATCH ? 6 : 4;
    if (stream < DENSE_FOR_OPERANDS)
        return 5;
    if (begins_number(stream, value))
        return 4 + bit_length(magnitude(dense_sign_extend(value >> DENSE_TOP_SHIFT, 5)));
    return value ? 3 + bit_length(magnitude(dense_sign_extend(value, DENSE_MARK_BITS))) : 2;
}

void dense_guess_prices(struct model *model)
{
    struct units *units = model->units;

    model->prices = allocate(DENSE_MAX_TABLES, sizeof *model->prices);
    memcpy(model->map, model->stream_of, sizeof model->map);
    for (uint32_t stream = 0; units->count && stream < STREAMS; stream++) {
        for (uint32_t value = 0; value < SYMBOL_VALUES; value++)
            model->prices[stream][value] = (uint16_t)(guess_bits(units->kind, stream, value) * BIT +
                                                      dense_surcharge(model, stream, value));
    }
    for (uint32_t i = 0; units->kind != DENSE_UNIT_BYTE && i < units->count; i++) {
        if (model->forms[units->form[i]].operand)
            units->operand_price[i] = (struct operand_price){9 * BIT, 10 * BIT, 2 * BIT};
    }
}
