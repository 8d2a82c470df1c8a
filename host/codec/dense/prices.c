/* What symbols cost before there are tables, and what they cost besides their own bits. */
#include "host/codec/dense/encoder.h"

/* The decoder's time for a symbol and for acting on it, in cycles of a small core. */
enum {
    HEAD_CYCLES = 34,
    BYTE_HEAD_CYCLES = 30,
    FIELD_CYCLES = 14,
    MATCH_CYCLES = 30,
    DISTANCE_CYCLES = 35,
    NAME_CYCLES = 650,
    MISS_CYCLES = 90, /* of a source, with what it pushes out of the cache */
};
/* A source that is no further back than this many bits of bytes is still in the cache. */
enum { CACHED_BITS = 9 };

/* The bits that the first parse expects of a symbol, or of a number before its size is added. */
enum { HEAD_GUESS = 4, BYTE_GUESS = 6, FIELD_GUESS = 5, OPERAND_GUESS = 4, COPY_GUESS = 2 };
/* The same for a whole operand that is not copied. */
enum { LITERAL_OPERAND_GUESS = 9, COPIED_OPERAND_GUESS = 10 };

struct tuning dense_tuning(uint32_t thumb_bytes, bool smallest)
{
    /*
     * Thumb code has more tokens for its size than ARM code, so it must give up more bytes for
     * speed. A small kernel gains less over xz, for the stub and the tables, and cannot spare them.
     */
    enum { MUCH_THUMB = 4 << 20 };

    if (smallest)
        return (struct tuning){.table_bits = 500,
                               .queue_bits = 1000,
                               .cycles_per_bit = 1000,
                               .least_keyed = 100,
                               .least_whole = 500,
                               .far_bytes = MAX_PART_SIZE};
    return (struct tuning){.table_bits = 700,
                           .queue_bits = 3000,
                           .cycles_per_bit = 60,
                           .least_keyed = 200,
                           .least_whole = 6000,
                           .far_bytes = 512,
                           .has_few_sites = thumb_bytes >= MUCH_THUMB};
}

static uint32_t head_cycles(enum dense_unit unit, uint32_t head)
{
    if (unit != DENSE_UNIT_BYTE)
        return HEAD_CYCLES + (head >= DENSE_FORMS ? MATCH_CYCLES : 0);
    if (head >= DENSE_BYTE_NAME)
        return NAME_CYCLES;
    return BYTE_HEAD_CYCLES + (head >= DENSE_BYTE_NEAR ? MATCH_CYCLES : 0);
}

static uint32_t cycles_of(enum dense_unit unit, enum stream stream, uint32_t value)
{
    uint32_t distance_bits = bit_length(value >> DENSE_TOP_SHIFT) + dense_raw_bits(value) + unit;

    if (stream == STREAM_HEADS)
        return head_cycles(unit, value);
    if (stream == STREAM_FAR || (stream == STREAM_NEAR && distance_bits > CACHED_BITS))
        return DISTANCE_CYCLES + MISS_CYCLES;
    if (use_of(stream) == DENSE_FOR_MATCHES)
        return DISTANCE_CYCLES;
    if (stream < STREAM_OPERANDS)
        return FIELD_CYCLES;
    return dense_raw_bits(value) ? FIELD_CYCLES : 0; /* the rest is the same for any choice */
}

uint32_t dense_surcharge(const struct model *model, uint32_t stream, uint32_t value)
{
    return (stream >= STREAM_LENGTHS ? dense_raw_bits(value) * BIT : 0) +
           cycles_of(model->units->kind, stream, value) * BIT / model->tuning.cycles_per_bit;
}

static uint32_t guess_bits(enum dense_unit unit, enum stream stream, uint32_t value)
{
    uint32_t top = dense_sign_extend(value >> DENSE_TOP_SHIFT, DENSE_TAG_SHIFT - DENSE_TOP_SHIFT);

    if (stream == STREAM_HEADS)
        return unit == DENSE_UNIT_BYTE && value < DENSE_BYTE_NEAR ? BYTE_GUESS : HEAD_GUESS;
    if (stream < STREAM_OPERANDS)
        return FIELD_GUESS;
    return value ? OPERAND_GUESS + bit_length(magnitude(top)) : COPY_GUESS;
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
        if (model->forms[units->form[i]].kind.operand)
            units->operand_price[i] = (struct operand_price){
                LITERAL_OPERAND_GUESS * BIT, COPIED_OPERAND_GUESS * BIT, COPY_GUESS * BIT};
    }
}
