/* Lists the units of a part, and takes their operands out. */
#include <stdlib.h>

#include "host/codec/dense/encoder.h"

/* In units: how far after a MOVW its MOVT is looked for. */
enum { PARTNER_REACH = 32 };

static void list_block(const struct part *part, struct units *units, struct block *block)
{
    block->first_unit = units->count;
    for (uint32_t at = block->position, size; at < block->position + block->size; at += size) {
        uint32_t word = dense_load(units->kind, part->data + at);

        size = dense_unit_size(units->kind, word);
        units->shape[units->count] = size == 2 ? word & 0xffff0000 : word;
        units->form[units->count] = units->head[units->count] = (uint8_t)word;
        units->position[units->count++] = at;
        units->index_at[at >> units->kind] = units->count;
    }
    block->unit_count = units->count - block->first_unit;
}

void dense_list_units(struct part *part, enum region region)
{
    struct units *units = &part->units[region];

    units->kind = unit_of_region(region);
    /* Pages that are never touched cost nothing. */
    size_t room = (part->size >> units->kind) + 1;
    units->position = allocate(room, sizeof *units->position);
    units->index_at = allocate(room, sizeof *units->index_at);
    units->shape = allocate(room, sizeof *units->shape);
    units->value = allocate(room, sizeof *units->value);
    units->form = allocate(room, sizeof *units->form);
    units->head = allocate(room, sizeof *units->head);
    units->operand_price = allocate(room, sizeof *units->operand_price);
    for (struct block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        if (unit_set_of(block->region) == region)
            list_block(part, units, block);
    }
}

/* The value of the MOVT that will take a high half from the MOVW at `unit`, or 0. */
static uint32_t high_half_after(const struct model *model, uint32_t unit)
{
    const struct units *units = model->units;
    uint32_t movw = model->forms[units->form[unit]].kind.operand;
    uint32_t moved = dense_moved_register(units->kind, units->shape[unit]);

    for (uint32_t i = unit + 1; i < units->count && i <= unit + PARTNER_REACH; i++) {
        uint32_t operand = model->forms[units->form[i]].kind.operand;

        if ((operand == movw || operand == movw + 1) &&
            dense_moved_register(units->kind, units->shape[i]) == moved)
            return operand == movw ? 0 : units->value[i];
    }
    return 0;
}

void dense_assign_forms(const struct model *model)
{
    struct units *units = model->units;

    for (uint32_t i = units->count; i-- > 0;) {
        uint32_t word = units->shape[i];

        units->form[i] = units->head[i] = model->form_of_key[dense_key(units->kind, word)];
        const struct form *form = &model->forms[units->form[i]];
        if (!form->kind.operand)
            continue;
        bool is_call = dense_family_of(form->kind.operand) == DENSE_CALLS;
        units->value[i] =
            dense_operand_value(form->kind.operand, word, is_call * units->position[i]);
        units->shape[i] = form->bits | (word & ~dense_operand_mask(form->kind.operand));
        if (dense_is_movw(form->kind.operand))
            units->value[i] |= high_half_after(model, i) << 16;
    }
    for (uint32_t i = 0; i < units->count; i++) {
        struct dense_kind kind = model->forms[units->form[i]].kind;

        if (kind.role == DENSE_ENDING)
            numbers_add(&units->marks, units->position[i] + kind.size);
    }
}

void dense_free_units(struct units *units)
{
    free(units->position);
    free(units->index_at);
    free(units->shape);
    free(units->value);
    free(units->form);
    free(units->head);
    free(units->operand_price);
    free(units->first_source);
    free(units->sources.items);
    free(units->marks.items);
}
