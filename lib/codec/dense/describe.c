/*
 * Reads the description of a part's models into the workspace. What it lets through cannot lead
 * the loops over items and tokens outside their buffers.
 */
#include <stddef.h>

#include "lib/codec/dense/decoder.h"

static uint8_t read_fact(struct dense_input *input, uint32_t most)
{
    return (uint8_t)dense_read_about(input, DENSE_TOPIC_FORM, most);
}

static uint8_t read_table_number(struct dense_input *input, const struct dense_model *model,
                                 enum dense_use use)
{
    const uint32_t *first = &model->tables.first[use];

    input->damaged |= first[0] == first[1];
    return (uint8_t)(first[0] +
                     dense_read_about(input, DENSE_TOPIC_MAP_TABLE, first[1] - first[0] - 1));
}

static void read_form(struct dense_input *input, struct dense_model *model, uint32_t number)
{
    struct dense_form *form = &model->forms[number];
    struct dense_head *head = &model->heads[number];
    uint32_t code = read_fact(input, DENSE_KINDS);

    /* Damage may lead to a form that is not in use. */
    form->kind = model->unit == DENSE_UNIT_THUMB ? DENSE_FIRST_WIDE_KIND : 0;
    head->next = &model->queues[0];
    if (!code)
        return;
    form->is_used = true;
    form->kind = (uint8_t)(code - 1);
    struct dense_kind kind = dense_kind(form->kind);
    input->damaged |=
        kind.unit != model->unit || (dense_is_site(kind) && number >= DENSE_SITE_FORMS);
    head->bits = dense_read_raw(input, 16, UINT16_MAX);
    if (kind.size == 4)
        head->bits = head->bits << 16 | dense_read_about(input, DENSE_TOPIC_FORM, UINT16_MAX);
    form->field_count = read_fact(input, 2);
    form->shift = read_fact(input, DENSE_FIELDS_BITS - 1);
    for (uint32_t i = 0; i < form->field_count; i++) {
        form->widths[i] = (uint8_t)(1 + read_fact(input, 15));
        form->tables[1 + i] = read_table_number(input, model, DENSE_FOR_FIRST_FIELDS + i);
    }
    form->tables[0] = read_table_number(input, model, DENSE_FOR_HEADS);
    head->next += read_table_number(input, model, DENSE_FOR_HEADS);
    for (uint32_t i = 0; kind.operand && i < 2 && !input->damaged; i++)
        model->sites[number].operands[i] =
            &model->queues[read_table_number(input, model, DENSE_FOR_OPERANDS)];
}

/* The key of a Thumb unit tells its size, and its form must agree. */
static void read_keys(struct dense_input *input, struct dense_model *model)
{
    uint32_t first_wide = model->unit == DENSE_UNIT_THUMB ? DENSE_FIRST_WIDE_KEY : 0;

    for (uint32_t key = 0, end; key < dense_key_count(model->unit) && !input->damaged; key = end) {
        end = dense_read_keys(input, model->unit, model->form_of_key, key, DENSE_FORMS);
        bool is_wide = dense_kind(model->forms[model->form_of_key[key]].kind).size == 4;

        input->damaged |= is_wide ? key < first_wide : end > first_wide;
    }
}

static void read_units(struct dense_input *input, struct dense_model *model)
{
    model->cursor.head = dense_read_raw(input, 8, DENSE_HEADS - 1);
    model->open_table = read_table_number(input, model, DENSE_FOR_HEADS);
    for (uint32_t number = 0; number < DENSE_FORMS; number++)
        read_form(input, model, number);
    read_keys(input, model);
    for (enum dense_family family = 0; family < DENSE_FAMILIES; family++) {
        model->memory.family[family].top_table = read_table_number(input, model, DENSE_FOR_HEADS);
        dense_read_list(input, DENSE_TOPIC_POPULAR, &model->memory.family[family].popular);
    }
    for (uint32_t number = DENSE_FORMS; number < DENSE_HEADS; number++) {
        uint32_t length = number % DENSE_SHORT_LENGTHS;
        uint32_t context = number < DENSE_HEAD_FAR ? length : DENSE_FAR_CONTEXT;

        model->heads[number].bits = length;
        model->heads[number].next = &model->queues[model->match_map[context]];
    }
    if (!input->damaged)
        dense_bind(model);
}

static struct dense_model *read_model(struct dense_decoder *decoder,
                                      const struct dense_landmarks *landmarks)
{
    struct dense_input *input = &decoder->input;
    enum dense_unit unit = dense_read_about(input, DENSE_TOPIC_COUNT, DENSE_UNIT_KINDS - 1);
    bool is_bytes = unit == DENSE_UNIT_BYTE;
    struct dense_model *model =
        dense_take_zeroed(input, is_bytes ? offsetof(struct dense_model, heads) : sizeof *model);

    if (!is_bytes)
        dense_take(input, dense_key_count(unit), 1);
    if (input->damaged)
        return NULL;
    model->unit = (uint8_t)unit;
    model->content = (uint8_t)dense_read_about(input, DENSE_TOPIC_COUNT, DENSE_STORED - 1);
    model->landmarks = *landmarks;
    model->cursor.part_start = decoder->part_start;
    model->cursor.features = input->job->features;
    dense_read_tables(input, &model->tables);
    dense_read_map(input, &model->tables, DENSE_FOR_MATCHES, model->match_map,
                   DENSE_MATCH_CONTEXTS);
    if (is_bytes)
        dense_read_map(input, &model->tables, DENSE_FOR_HEADS, model->byte_map,
                       DENSE_BYTE_CONTEXTS);
    else
        read_units(input, model);
    return model;
}

void dense_read_models(struct dense_decoder *decoder)
{
    struct dense_input *input = &decoder->input;
    struct dense_landmarks landmarks;

    input->damaged |= (uintptr_t)decoder->part_start % 4 != 0;
    input->free = (uint8_t *)(decoder + 1);
    dense_read_topics(input, DENSE_TOPICS);
    /* The queues come first, so that the models can serve as the margin after them. */
    uint32_t room = dense_read_raw(input, DENSE_ROOM_BITS, UINT32_MAX) * DENSE_ROOM_UNIT;
    decoder->queues = dense_take(input, room, WORKSPACE_ALIGNMENT);
    decoder->queues_end = input->free;
    dense_read_names(input, &decoder->speller, decoder->part_start);
    dense_read_landmarks(input, &landmarks);
    decoder->model_count = dense_read_about(input, DENSE_TOPIC_COUNT, DENSE_MAX_MODELS);
    for (uint32_t i = 0; i < decoder->model_count; i++)
        decoder->models[i] = read_model(decoder, &landmarks);
}
