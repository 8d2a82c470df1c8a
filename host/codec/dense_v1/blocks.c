/* The two passes over a block of 0.1.0's format: tokens, then operands. */
#include "host/codec/dense_v1/decoder.h"

enum { HEAD_REPEAT = 240, BYTE_MATCH = 0x100, BYTE_REPEAT = 0x200, BYTE_NAME = 0x300 };

/* Once the stream has proved damaged, these two read nothing. */
static uint32_t read_symbol(struct v1_decoder *decoder, const struct v1_model *model,
                            uint32_t table)
{
    const dense_half *pivot = model->tables.pivot;

    if (!dense_allowance(&decoder->input))
        return 0;
    return dense_read_symbol(&decoder->input.reader, pivot, dense_table_at(pivot, table));
}

static uint32_t read_number(struct v1_decoder *decoder, const struct v1_model *model,
                            uint32_t context)
{
    uint32_t symbol = read_symbol(decoder, model, model->match_map[context]);

    return dense_read_bits(&decoder->input.reader, symbol >> DENSE_TOP_SHIFT,
                           dense_raw_bits(symbol));
}

/* Returns the distance in bytes. */
static uint32_t find_distance(struct v1_decoder *decoder, const struct v1_model *model,
                              uint32_t length, bool repeats)
{
    if (!repeats)
        decoder->distance = read_number(decoder, model, dense_distance_context(length));
    decoder->input.damaged |= decoder->distance - 1 >= decoder->position >> model->unit;
    return decoder->distance << model->unit;
}

static void decode_bytes(struct v1_decoder *decoder, const struct v1_model *model, uint32_t end)
{
    for (uint32_t context = 0, name = 0; decoder->position < end && !decoder->input.damaged;) {
        uint32_t head = read_symbol(decoder, model, model->byte_map[context]);
        uint32_t length = head % DENSE_MAX_BYTE_MATCH + 1;
        uint8_t *out = decoder->part + decoder->position;

        if (head < BYTE_MATCH) {
            *out++ = (uint8_t)head;
        } else if (head < BYTE_NAME) {
            uint32_t distance = find_distance(decoder, model, length, head >= BYTE_REPEAT);

            for (; length && !decoder->input.damaged; length--, out++)
                *out = *(out - distance);
        } else {
            uint32_t step = read_number(decoder, model, DENSE_NAME_CONTEXT);

            name += head == BYTE_NAME ? step : -step;
            out = dense_put_name(&decoder->speller, name, out);
        }
        decoder->input.damaged |= !out;
        if (decoder->input.damaged)
            return;
        context = out[-1] + (head < BYTE_MATCH ? 0U : DENSE_AFTER_MATCH);
        decoder->position = (uint32_t)(out - decoder->part);
    }
}

static uint32_t read_literal(struct v1_decoder *decoder, const struct v1_model *model,
                             const struct v1_form *form, uint32_t trace)
{
    const dense_half *pivot = model->tables.pivot;
    uint32_t word = form->bits;

    for (uint32_t i = 0; i < form->field_count && dense_allowance(&decoder->input); i++) {
        uint32_t table = form->field_maps[i][i ? word >> 16 & 15 : trace];

        word |= dense_read_field(&decoder->input.reader, pivot, dense_table_at(pivot, table),
                                 form->widths[i])
                << (i ? 0 : form->shift);
    }
    return word;
}

static void put_unit(struct v1_decoder *decoder, const struct v1_model *model, uint32_t form,
                     uint32_t word, uint32_t distance)
{
    decoder->input.damaged |= !model->forms[form].size;
    if (decoder->input.damaged)
        return;
    dense_store(model->unit, decoder->part + decoder->position, word, model->forms[form].size);
    if (form < V1_SITE_FORMS)
        decoder->sites[decoder->site_count++] = (struct v1_site){form, decoder->position, distance};
    decoder->position += model->forms[form].size;
}

static uint32_t key_of(enum dense_unit unit, uint32_t word)
{
    return dense_unit_size(unit, word) == 2 ? word >> 20 : dense_key(unit, word);
}

static void decode_units(struct v1_decoder *decoder, const struct v1_model *model, uint32_t end)
{
    uint32_t form = V1_SITE_FORMS;
    uint32_t trace = 0;
    bool is_match = false;

    while (decoder->position < end && !decoder->input.damaged) {
        uint32_t table = model->forms[form].head_maps[is_match][trace];
        uint32_t head = read_symbol(decoder, model, table) % DENSE_HEADS;
        uint32_t length = head % DENSE_SHORT_LENGTHS;
        uint32_t word = 0;

        is_match = head >= V1_FORMS;
        if (is_match) {
            length = length ? length : read_number(decoder, model, DENSE_LENGTH_CONTEXT);
            uint32_t distance = find_distance(decoder, model, length, head >= HEAD_REPEAT);

            decoder->input.damaged |= length - 1 >= DENSE_MAX_UNIT_MATCH;
            for (; length && !decoder->input.damaged; length--) {
                word = dense_load(model->unit, decoder->part + decoder->position - distance);
                form = model->form_of_key[key_of(model->unit, word)];
                put_unit(decoder, model, form, word, distance);
            }
        } else {
            form = head;
            word = read_literal(decoder, model, &model->forms[form], trace);
            put_unit(decoder, model, form, word, 0);
        }
        trace = dense_rotate(word, model->forms[form].rotation) >> 28 & model->forms[form].mask;
    }
}

static uint32_t read_operand(struct v1_decoder *decoder, struct v1_model *model,
                             struct v1_site site)
{
    const struct v1_form *form = &model->forms[site.form];
    enum dense_family family = dense_family_of(form->operand);
    uint32_t symbol = read_symbol(
        decoder, model, form->operand_map[model->last_mode + (site.distance ? DENSE_MODES : 0)]);
    uint32_t tag = symbol >> DENSE_TAG_SHIFT;
    enum dense_mode mode = model->last_mode = dense_mode_of(tag);
    uint32_t end = site.position + form->size;
    uint32_t source = site.position - site.distance;

    if (mode == DENSE_MODE_COPY)
        return dense_operand_value(form->operand, dense_load(model->unit, decoder->part + source),
                                   family == DENSE_CALLS ? source : site.position);
    if (mode == DENSE_MODE_MARK) {
        decoder->marks[(decoder->marks_passed + symbol) % V1_MARKS].caller = end;
        return decoder->marks[(decoder->marks_passed + symbol) % V1_MARKS].position;
    }
    uint32_t number =
        mode == DENSE_MODE_RECENT ? symbol : dense_read_signed(&decoder->input.reader, symbol);
    uint32_t given = mode == DENSE_MODE_ABSOLUTE ? 0 : end;
    if (mode == DENSE_MODE_CALLER)
        given = decoder->marks[(decoder->marks_passed - 1) % V1_MARKS].caller;
    return dense_resolve(&model->memory.family[family], &decoder->landmarks, tag, number, given);
}

static void fill_operand(struct v1_decoder *decoder, struct v1_model *model, struct v1_site site)
{
    const struct v1_form *form = &model->forms[site.form];
    uint8_t *at = decoder->part + site.position;
    uint32_t word = dense_load(model->unit, at);
    uint32_t *high_half = &model->memory.high_half[dense_moved_register(model->unit, word)];
    bool is_waiting = dense_family_of(form->operand) == DENSE_HIGH_HALVES && *high_half;
    uint32_t value = is_waiting ? *high_half : read_operand(decoder, model, site);

    if (is_waiting || dense_is_movw(form->operand))
        *high_half = is_waiting ? 0 : value >> 16;
    dense_store(model->unit, at, dense_with_operand(form->operand, word, value, site.position),
                form->size);
}

void v1_decode_block(struct v1_decoder *decoder, struct v1_model *model, uint32_t end)
{
    decoder->distance = 1;
    decoder->site_count = decoder->marks_passed = 0;
    if (model->unit == DENSE_UNIT_BYTE)
        decode_bytes(decoder, model, end);
    else
        decode_units(decoder, model, end);
    decoder->input.damaged |= decoder->position != end;

    const struct v1_site *last = decoder->sites + decoder->site_count;
    uint32_t marks = 0;
    for (const struct v1_site *site = decoder->sites; site < last; site++) {
        if (site->form < V1_ENDING_FORMS)
            decoder->marks[marks++].position = site->position + model->forms[site->form].size;
    }
    for (const struct v1_site *site = decoder->sites; site < last && !decoder->input.damaged;
         site++) {
        if (model->forms[site->form].operand)
            fill_operand(decoder, model, *site);
        decoder->marks_passed += site->form < V1_ENDING_FORMS;
    }
}
