/* The entropy decoder's loop for the host. items.S has it for the stub. */
#include "lib/codec/dense/reader.h"

DENSE_INLINE uint32_t read_entry(struct dense_reader *reader, const struct dense_recipe *recipe)
{
    uint32_t fields = 0;

    for (uint32_t i = 0; i < recipe->item - DENSE_ENTRY; i++)
        fields |= dense_read_field(reader, recipe->pivot, recipe->tables[1 + i], recipe->widths[i])
                  << (i ? 0 : recipe->shift);
    return fields | dense_read_symbol(reader, recipe->pivot, recipe->tables[0])
                        << DENSE_FIELDS_BITS;
}

DENSE_INLINE uint32_t read_operand(struct dense_reader *reader, const struct dense_recipe *recipe)
{
    uint32_t symbol = dense_read_symbol(reader, recipe->pivot, recipe->tables[0]);

    return dense_read_signed(reader, symbol) << DENSE_TAG_BITS | symbol >> DENSE_TAG_SHIFT;
}

void dense_read_items(struct dense_reader *reader, const struct dense_recipe *recipe, void *out,
                      uint32_t count)
{
    /* A copy that the stores cannot alias, so that it can stay in registers. */
    struct dense_reader local = *reader;
    dense_half *halfwords = out;
    dense_word *words = out;

    for (uint32_t i = 0; i < count; i++) {
        if (recipe->item == DENSE_SYMBOL)
            halfwords[i] = (uint16_t)dense_read_symbol(&local, recipe->pivot, recipe->tables[0]);
        else if (recipe->item == DENSE_NUMBER)
            words[i] = dense_read_number(&local, recipe->pivot, recipe->tables[0]);
        else if (recipe->item == DENSE_OPERAND)
            words[i] = read_operand(&local, recipe);
        else
            words[i] = read_entry(&local, recipe);
    }
    *reader = local;
}

void dense_preload(const void *start, const void *end)
{
    (void)start;
    (void)end;
}
