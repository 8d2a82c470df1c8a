/* The decoder's inner loops for the host. The stub's are in tokens.S and operands.S. */
#include "lib/codec/dense/decoder.h"

#ifndef PIGGY_STUB

uint32_t dense_read_raw(struct dense_reader *reader, uint32_t top, uint32_t count)
{
    return dense_read_bits(reader, top, count);
}

DENSE_INLINE uint32_t read_number(struct dense_reader *reader, const void *origin, uint32_t table)
{
    uint32_t symbol = dense_read_symbol(reader, origin, table);

    return dense_read_bits(reader, symbol >> DENSE_TOP_SHIFT, dense_raw_bits(symbol));
}

uint32_t dense_read_number(struct dense_reader *reader, const void *origin, uint32_t table)
{
    return read_number(reader, origin, table);
}

void dense_read_sums(struct dense_reader *reader, const void *origin, const struct dense_sums *sums)
{
    for (uint32_t *next = sums->next; next < sums->end; next++)
        *next = next[-1] + (read_number(reader, origin, sums->table) << sums->scale);
}

void dense_fill_zeros(dense_word *out, const dense_word *end)
{
    while (out < end)
        *out++ = 0;
}

void dense_bind(const struct dense_model *model)
{
    (void)model;
}

/* Unless the match repeats the last one. Returns whether its source is in the part. */
DENSE_INLINE bool read_distance(struct dense_block *block, uint32_t length, bool repeats)
{
    const struct dense_model *model = block->model;

    if (!repeats)
        block->distance = read_number(&block->reader, model->origin,
                                      model->match_map[dense_distance_context(length)]);
    return block->distance - 1 < (uint32_t)(block->next - block->part_start) >> model->unit;
}

/* These two return what dense_read_tokens does. */
DENSE_INLINE uint32_t read_byte_token(struct dense_block *block)
{
    const struct dense_byte_model *model = block->model->origin;
    uint32_t head = dense_read_symbol(&block->reader, model, block->head_table);
    uint32_t length = head % DENSE_MAX_BYTE_MATCH + 1;

    if (head < DENSE_BYTE_MATCH) {
        *block->next++ = (uint8_t)head;
        block->head_table = model->head_map[head];
        return 0;
    }
    if (head >= DENSE_BYTE_NAME)
        return head;
    if (!read_distance(block, length, head >= DENSE_BYTE_REPEAT))
        return DENSE_BAD_MATCH;
    for (; length; length--, block->next++)
        *block->next = *(block->next - block->distance);
    block->head_table = model->head_map[256 + block->next[-1]];
    return 0;
}

DENSE_INLINE uint32_t read_field(struct dense_block *block, uint32_t table, uint32_t width)
{
    const dense_half *values = block->model->origin;
    uint32_t index = dense_read_index(&block->reader, values, table);

    return index == DENSE_ESCAPE_INDEX ? dense_read_few_bits(&block->reader, width) : values[index];
}

DENSE_INLINE uint32_t read_literal(struct dense_block *block, const struct dense_form *form)
{
    uint32_t word = form->bits;

    if (form->field_count > 0)
        word |= read_field(block, form->field_maps[0][block->trace], form->first_width + 1U)
                << form->first_shift;
    if (form->field_count > 1)
        word |= read_field(block, form->field_maps[1][dense_second_context(word)],
                           form->second_width + 1U);
    return word;
}

DENSE_INLINE void put_unit(struct dense_block *block, enum dense_unit unit,
                           const struct dense_form *form, uint32_t word, uint32_t distance)
{
    uint32_t head = (uint32_t)(form - (const struct dense_form *)block->model->origin);

    dense_store(unit, block->next, word);
    block->next += form->size;
    if (head < DENSE_SITE_FORMS)
        *block->next_site++ =
            (struct dense_site){distance << 8 | head, (uint32_t)(block->next - block->part_start)};
}

DENSE_INLINE uint32_t read_unit_token(struct dense_block *block, enum dense_unit unit)
{
    const struct dense_unit_model *model = block->model->origin;
    uint32_t head =
        ((const uint8_t *)model)[dense_read_index(&block->reader, model, block->head_table)];
    const struct dense_form *form = &model->forms[head];
    uint32_t length = head % DENSE_SHORT_LENGTHS;
    uint32_t word = 0;

    if (head < DENSE_FORMS) {
        word = read_literal(block, form);
        put_unit(block, unit, form, word, 0);
    } else {
        if (!length)
            length =
                read_number(&block->reader, model, block->model->match_map[DENSE_LENGTH_CONTEXT]);
        if (length - 1 >= DENSE_MAX_UNIT_MATCH ||
            !read_distance(block, length, head >= DENSE_HEAD_REPEAT))
            return DENSE_BAD_MATCH;
        for (; length; length--) {
            word = dense_load(unit, block->next - (block->distance << unit));
            form = &model->forms[block->model->form_of_key[dense_key(unit, word)]];
            put_unit(block, unit, form, word, block->distance);
        }
    }
    block->trace = dense_trace(form->register_rotation, form->register_mask, word);
    block->head_table = head < DENSE_FORMS
                            ? form->head_map[block->trace]
                            : model->head_maps_after_match[form - model->forms][block->trace];
    return 0;
}

uint32_t dense_read_tokens(struct dense_block *block, const uint8_t *stop)
{
    /* A copy that stores to the output cannot alias, so that it can stay in registers. */
    struct dense_block local = *block;
    enum dense_unit unit = block->model->unit;
    uint32_t result = 0;

    while (unit == DENSE_UNIT_BYTE && !result && local.next < stop)
        result = read_byte_token(&local);
    while (unit == DENSE_UNIT_THUMB && !result && local.next < stop)
        result = read_unit_token(&local, DENSE_UNIT_THUMB);
    while (unit == DENSE_UNIT_WORD && !result && local.next < stop)
        result = read_unit_token(&local, DENSE_UNIT_WORD);
    *block = local;
    return result;
}

void dense_list_marks(struct dense_block *block, struct dense_site *site)
{
    for (struct dense_mark *mark = block->marks; site < block->next_site; site++) {
        if ((site->tag & 0xff) < DENSE_ENDING_FORMS)
            *mark++ = (struct dense_mark){0, site->end};
    }
}

static struct dense_mark *mark_at(const struct dense_block *block, uint32_t offset)
{
    return &block->marks[(block->marks_passed + offset) % (1 << DENSE_MARK_BITS)];
}

static uint32_t read_operand(struct dense_block *block, const struct dense_site_form *form,
                             const struct dense_site *site)
{
    const struct dense_model *model = block->model;
    enum dense_family family = dense_family_of(form->operand);
    uint32_t distance = site->tag >> 8 << model->unit;
    uint32_t end = site->end;
    uint32_t symbol = dense_read_symbol(&block->reader, model->origin,
                                        form->maps[distance != 0][model->memory->last_mode]);
    uint32_t mode = symbol >> DENSE_MODE_SHIFT;
    uint32_t number = 0;
    uint32_t given = mode == DENSE_MODE_ORIGIN ? mark_at(block, -1U)->origin : end;

    if (dense_mode_has_number(mode)) {
        number = dense_read_bits(&block->reader, dense_sign_extend(symbol >> DENSE_TOP_SHIFT, 5),
                                 dense_raw_bits(symbol));
    } else if (mode == DENSE_MODE_MARK) {
        mark_at(block, symbol)->origin = end;
        given = mark_at(block, symbol)->at;
    } else if (mode == DENSE_MODE_COPY) {
        given = dense_operand_value(
            form->operand, dense_load(model->unit, block->part_start + end - form->size - distance),
            end - form->size - (family == DENSE_CALLS ? distance : 0));
    }
    return dense_resolve(model->memory, family, symbol, number, given);
}

static void fill_operand(struct dense_block *block, const struct dense_site_form *form,
                         const struct dense_site *site)
{
    enum dense_unit unit = block->model->unit;
    uint8_t *at = block->part_start + site->end - form->size;
    uint32_t word = dense_load(unit, at);
    uint32_t *high_half = &block->model->memory->high_half[dense_moved_register(unit, word)];
    uint32_t value = *high_half;

    if (dense_family_of(form->operand) == DENSE_HIGH_HALVES && value)
        *high_half = 0;
    else
        value = read_operand(block, form, site);
    if (dense_is_movw(form->operand))
        *high_half = value >> 16;
    dense_store(unit, at,
                (word & ~dense_operand_mask(form->operand)) |
                    dense_operand_bits(form->operand, value, site->end - form->size));
}

void dense_read_operands(struct dense_block *block, struct dense_site *site,
                         struct dense_site *stop)
{
    const struct dense_unit_model *model = block->model->origin;

    for (; site < stop; site++) {
        uint32_t head = site->tag & 0xff;

        if (model->site_forms[head].operand)
            fill_operand(block, &model->site_forms[head], site);
        block->marks_passed += head < DENSE_ENDING_FORMS;
    }
}

#endif
