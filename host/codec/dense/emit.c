/* Turns a model's tokens into symbols, in order, since each operand depends on those before. */
#include "host/codec/dense/tokens.h"

struct emitter {
    struct model *model;
    struct chooser *chooser;
    struct block *block;
    uint32_t unit, distance, name;
    /* In a model of units a head is read with the token before it, even in an earlier block. */
    struct block *owner;
    uint32_t context;
};

static void put_head(struct emitter *emitter, uint32_t head)
{
    if (emitter->owner)
        put_symbol(&emitter->owner->symbols, emitter->context, head);
    else
        emitter->model->first_head = head;
    emitter->owner = emitter->block;
}

static void put_plain_number(struct emitter *emitter, uint32_t context, uint32_t number)
{
    put_number(&emitter->block->symbols, context, distance_symbol(number), number);
}

static void put_fields(struct emitter *emitter, const struct form *form, uint32_t word)
{
    for (const struct field *field = form->fields; field < form->fields + form->field_count;
         field++)
        put_symbol(&emitter->block->symbols, field->context, field_of(field, word));
    if (form->kind.role == DENSE_OPEN)
        put_symbol(&emitter->block->symbols, OPEN_CONTEXT, word >> DENSE_FIELDS_BITS);
}

static void put_literal(struct emitter *emitter)
{
    const struct units *units = emitter->model->units;
    uint32_t unit = emitter->unit;

    put_head(emitter, units->head[unit]);
    if (!emitter->chooser)
        return;
    put_fields(emitter, &emitter->model->forms[units->head[unit]], units->shape[unit]);
    if (units->form[unit] < DENSE_SITE_FORMS)
        dense_choose_operand(emitter->chooser, unit, unit, emitter->block);
}

static void put_patch(struct emitter *emitter, uint32_t form)
{
    const struct units *units = emitter->model->units;
    uint32_t source = unit_before(units, emitter->unit, emitter->distance) - 1;

    put_head(emitter, form);
    put_fields(emitter, &emitter->model->forms[form],
               units->shape[emitter->unit] ^ units->shape[source]);
}

static void put_match(struct emitter *emitter, struct token token)
{
    const struct units *units = emitter->model->units;
    uint32_t unit = emitter->unit;
    uint32_t source = unit_before(units, unit, token.distance) - 1;
    struct coded_distance coded =
        code_distance(emitter->model, emitter->block, unit, token.distance, emitter->distance);

    put_head(emitter, match_head(units->kind, coded.reach, token.length));
    if (has_length_symbol(units->kind, token.length))
        put_plain_number(emitter, DENSE_LENGTH_CONTEXT, token.length);
    if (coded.reach != REPEATED_MATCH)
        put_plain_number(emitter, distance_context(coded.reach, token.length), coded.number);
    for (uint32_t i = 0; emitter->chooser && i < token.length; i++) {
        if (units->form[unit + i] < DENSE_SITE_FORMS)
            dense_choose_operand(emitter->chooser, unit + i, source + i, emitter->block);
    }
    emitter->distance = token.distance;
}

static void put_name(struct emitter *emitter, uint32_t name)
{
    put_head(emitter, DENSE_BYTE_NAME + (name < emitter->name));
    put_plain_number(emitter, DENSE_NAME_CONTEXT, name_step(emitter->name, name));
    emitter->name = name;
}

static void put_block(struct emitter *emitter, struct block *block)
{
    emitter->block = block;
    emitter->unit = block->first_unit;
    emitter->distance = first_distance(block);
    emitter->name = block->symbols.count = 0;
    if (!emitter->chooser) {
        emitter->owner = block;
        emitter->context = BYTE_CONTEXT;
    }
    for (uint32_t i = 0; i < block->tokens.count; i++) {
        struct token token = block->tokens.items[i];

        if (token.kind == TOKEN_LITERAL)
            put_literal(emitter);
        else if (token.kind == TOKEN_PATCH)
            put_patch(emitter, token.form);
        else if (token.kind == TOKEN_MATCH)
            put_match(emitter, token);
        else
            put_name(emitter, token.distance);
        emitter->unit += token.length;
        emitter->context = token.kind == TOKEN_PATCH
                               ? emitter->model->forms[token.form].after_literal
                               : context_after(emitter->model, token.kind, emitter->unit - 1);
    }
}

void dense_emit(const struct part *part, struct model *model)
{
    struct emitter emitter = {.model = model};

    if (model->units->kind != DENSE_UNIT_BYTE && model->units->count)
        emitter.chooser = dense_new_chooser(part, model);
    for (struct block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        if (block->region == model->region)
            put_block(&emitter, block);
    }
    if (emitter.chooser) {
        put_head(&emitter, GENERAL_WIDE); /* no token follows, so any will do */
        dense_free_chooser(emitter.chooser);
    }
}
