/* The parts of a stream in 0.1.0's format, and the descriptions of their models. */
#include <string.h>

#include "host/codec/codec.h"
#include "host/codec/dense_v1/decoder.h"

/* A stream was made to fit 896 KiB. Its values may take twice that here, and each model 100 KiB. */
enum { WORKSPACE_SIZE = 3 << 20 };

static uint8_t read_fact(struct dense_input *input, uint32_t most)
{
    return (uint8_t)dense_read_about(input, DENSE_TOPIC_FORM, most);
}

static void read_form(struct dense_input *input, struct v1_model *model, uint32_t number)
{
    struct v1_form *form = &model->forms[number];
    const struct dense_tables *tables = &model->tables;

    form->size = (uint8_t)(2 * read_fact(input, 2));
    form->head_maps[0][0] = 1; /* a block starts with this, even if the form is not in use */
    if (!form->size)
        return;
    input->damaged |= form->size == 2 && model->unit != DENSE_UNIT_THUMB;
    form->bits = dense_read_raw(input, 16, UINT16_MAX) << 16;
    form->bits |= dense_read_about(input, DENSE_TOPIC_FORM, UINT16_MAX);
    form->rotation = read_fact(input, 31);
    form->mask = read_fact(input, DENSE_REGISTERS - 1);
    form->field_count = read_fact(input, form->size / 2U);
    form->shift = form->field_count && form->size == 4 ? read_fact(input, 31) : 16;
    for (uint32_t i = 0; i < form->field_count; i++)
        form->widths[i] = (uint8_t)(1 + read_fact(input, 15));
    for (uint32_t i = 0; i < 2; i++)
        dense_read_map(input, tables, DENSE_FOR_HEADS, form->head_maps[i], DENSE_REGISTERS);
    for (uint32_t i = 0; i < form->field_count; i++)
        dense_read_map(input, tables, DENSE_FOR_FIRST_FIELDS + i, form->field_maps[i],
                       DENSE_REGISTERS);
    form->operand = number < V1_SITE_FORMS ? read_fact(input, DENSE_OPERAND_KINDS - 1) : 0;
    if (form->operand)
        dense_read_map(input, tables, DENSE_FOR_OPERANDS, form->operand_map, 2 * DENSE_MODES);
}

static void read_units(struct dense_input *input, struct v1_model *model)
{
    for (uint32_t number = 0; number < V1_FORMS; number++)
        read_form(input, model, number);
    for (uint32_t key = 0; key < dense_key_count(model->unit) && !input->damaged;)
        key = dense_read_keys(input, model->unit, model->form_of_key, key, V1_FORMS);
    for (enum dense_family family = 0; family < DENSE_FAMILIES; family++)
        dense_read_list(input, DENSE_TOPIC_POPULAR, &model->memory.family[family].popular);
}

static struct v1_model *read_model(struct dense_input *input)
{
    struct v1_model *model = dense_take_zeroed(input, sizeof *model);

    if (!model)
        return NULL;
    model->unit = dense_read_about(input, DENSE_TOPIC_COUNT, DENSE_UNIT_KINDS - 1);
    dense_read_tables(input, &model->tables);
    dense_read_map(input, &model->tables, DENSE_FOR_MATCHES, model->match_map, V1_MATCH_CONTEXTS);
    if (model->unit == DENSE_UNIT_BYTE)
        dense_read_map(input, &model->tables, DENSE_FOR_HEADS, model->byte_map,
                       DENSE_BYTE_CONTEXTS);
    else
        read_units(input, model);
    return model;
}

static void decode_blocks(struct v1_decoder *decoder, struct v1_model **models,
                          uint32_t model_count, uint32_t size)
{
    struct dense_input *input = &decoder->input;

    for (decoder->position = 0; decoder->position < size && !input->damaged;) {
        uint8_t *out = decoder->part + decoder->position;
        uint32_t length;
        uint32_t kind = dense_begin_block(input, model_count, size - decoder->position, &length);
        uint32_t end = decoder->position + length;

        if (kind == DENSE_BLOCK_STORED) {
            dense_copy_stored(input, out, out + length);
        } else if (kind == DENSE_BLOCK_ZEROS) {
            memset(out, 0, length);
        } else {
            struct v1_model *model = models[kind - DENSE_BLOCK_MODELLED];

            input->damaged |= (uintptr_t)out % (1U << model->unit) != 0;
            v1_decode_block(decoder, model, end);
        }
        decoder->position = end;
    }
}

static void decode_modelled_part(struct v1_decoder *decoder, uint32_t size)
{
    struct dense_input *input = &decoder->input;
    struct v1_model *models[DENSE_MAX_MODELS] = {0};

    input->free = (uint8_t *)(decoder + 1);
    dense_read_topics(input, V1_TOPICS);
    dense_read_names(input, &decoder->speller, decoder->part);
    dense_read_landmarks(input, &decoder->landmarks);
    uint32_t count = dense_read_about(input, DENSE_TOPIC_COUNT, DENSE_MAX_MODELS);
    for (uint32_t i = 0; i < count; i++)
        models[i] = read_model(input);
    decode_blocks(decoder, models, count, size);
    input->damaged |= input->reader.state != 0;
}

static bool decode(struct decode_job *job)
{
    struct v1_decoder *decoder = job->workspace;
    struct dense_input *input = &decoder->input;

    dense_open(input, job, WORKSPACE_SIZE);
    for (uint32_t done = 0, size; done < job->out_size && !input->damaged; done += size) {
        bool is_modelled;

        size = dense_begin_part(input, job->out_size - done, &is_modelled);
        decoder->part = job->out + done;
        if (is_modelled)
            decode_modelled_part(decoder, size);
        else
            dense_copy_stored(input, decoder->part, decoder->part + size);
    }
    return dense_was_whole(input);
}

const struct codec dense_v1_codec = {
    .name = "dense",
    .id = CODEC_DENSE_V1,
    .decode = decode,
    .workspace_size = WORKSPACE_SIZE,
};
