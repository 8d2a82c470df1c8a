/*
 * Reads the description of a part's models into the workspace. What it lets through cannot lead
 * the loops over tokens and operands outside their buffers.
 */
#include <stddef.h>

#include "lib/codec/dense/decoder.h"

enum { CACHE_LINE = 64 };

/* The model being read. */
struct builder {
    struct dense_decoder *decoder;
    uint8_t *origin;
    uint32_t first_table[DENSE_USES + 1];
};

/* Takes room from the workspace. Returns NULL once the stream is damaged. */
static void *take(struct dense_decoder *decoder, uint32_t size, uint32_t alignment)
{
    uint8_t *start = decoder->free + (-(uintptr_t)decoder->free & (alignment - 1));

    decoder->damaged |= (uint32_t)(start - (uint8_t *)decoder) + size > DENSE_WORKSPACE_SIZE;
    if (decoder->damaged)
        return NULL;
    decoder->free = start + size;
    return start;
}

static void *take_zeroed(struct dense_decoder *decoder, uint32_t size)
{
    dense_word *start = take(decoder, size, CACHE_LINE);

    for (uint32_t i = 0; start && i < size / 4; i++)
        start[i] = 0;
    return start;
}

static uint32_t checked(struct dense_decoder *decoder, uint32_t number, uint32_t most)
{
    const struct decode_job *job = decoder->job;

    if (number <= most && (const uint8_t *)decoder->block.reader.in <= job->in + job->in_size)
        return number;
    decoder->damaged = true;
    return 0;
}

static uint32_t read_raw(struct dense_decoder *decoder, uint32_t count, uint32_t most)
{
    if (decoder->damaged)
        return 0;
    return checked(decoder, dense_read_raw(&decoder->block.reader, 0, count), most);
}

uint32_t dense_read_about(struct dense_decoder *decoder, uint32_t topic, uint32_t most)
{
    struct dense_reader *reader = &decoder->block.reader;

    if (decoder->damaged)
        return 0;
    if (decoder->topics)
        return checked(decoder, dense_read_number(reader, decoder->topics, 1 + topic), most);
    uint32_t length = dense_read_raw(reader, 0, DENSE_LENGTH_BITS);
    return checked(decoder, length ? dense_read_raw(reader, 1, length - 1) : 0, most);
}

/* Each of `count` words becomes the one before it plus a number. */
static void read_sums(struct dense_decoder *decoder, uint32_t topic, uint32_t scale, uint32_t *next,
                      uint32_t count)
{
    while (count && !decoder->damaged) {
        if (decoder->topics && dense_allowance(decoder) >= count) {
            dense_read_sums(&decoder->block.reader, decoder->topics,
                            &(struct dense_sums){1 + topic, scale, next, next + count});
            return;
        }
        *next = next[-1] + (dense_read_about(decoder, topic, UINT32_MAX) << scale);
        next++;
        count--;
    }
}

/* Lists a group's values, and returns the index of the first above the group's bits. */
static uint32_t read_group(const struct builder *builder, uint32_t code, enum dense_use use,
                           uint32_t width)
{
    struct dense_decoder *decoder = builder->decoder;
    uint32_t count =
        code == DENSE_CELL_PARTIAL
            ? 1 + dense_read_about(decoder, DENSE_TOPIC_COUNT, (1 << DENSE_MAX_GROUP_BITS) - 1)
            : 1U << code;
    uint32_t bits = 0;

    while (1U << bits < count)
        bits++;
    uint8_t *values = take(decoder, width << bits, width);
    uint32_t *sums = (uint32_t *)decoder->sites;

    /* Each value is one more than the sum of its gap and the one before. */
    sums[0] = dense_read_about(decoder, DENSE_TOPIC_FIRST_VALUE + use, 0xffff);
    read_sums(decoder, DENSE_TOPIC_GAP + dense_gap_class(use, bits), 0, sums + 1, count - 1);
    for (uint32_t i = 0; values && i < count; i++) {
        if (width == 1)
            values[i] = (uint8_t)(sums[i] + i);
        else
            ((dense_half *)values)[i] = (uint16_t)(sums[i] + i);
    }
    uint32_t index = (uint32_t)((uintptr_t)values - (uintptr_t)builder->origin) >> (width - 1);
    decoder->damaged |= index + (1U << bits) > DENSE_INDEX_LIMIT;
    return index << 8 | bits;
}

static void read_table(const struct builder *builder, dense_table table, enum dense_use use,
                       uint32_t width)
{
    uint8_t owner[DENSE_CELLS];    /* the first cell of the same group */
    uint8_t shrunken[DENSE_CELLS]; /* by owner: the state before bits are read, from the count on */

    for (uint32_t cell = 0; cell < DENSE_CELLS; cell++) {
        uint32_t code =
            dense_read_about(builder->decoder, DENSE_TOPIC_CELL, DENSE_CELL_ESCAPE + cell);

        owner[cell] = (uint8_t)cell;
        shrunken[cell] = 0;
        table[cell] = DENSE_ESCAPE_INDEX;
        if (code > DENSE_CELL_ESCAPE) {
            owner[cell] = owner[cell - (code - DENSE_CELL_ESCAPE)];
            table[cell] = table[owner[cell]];
        } else if (code < DENSE_CELL_ESCAPE) {
            table[cell] = read_group(builder, code, use, width);
        }
        shrunken[owner[cell]]++;
    }
    for (uint32_t cell = 0; cell < DENSE_CELLS; cell++) {
        uint32_t state = shrunken[owner[cell]]++;
        uint32_t bits = table[cell] & 0xff;

        for (; state < DENSE_CELLS; state *= 2)
            bits++;
        table[cell] =
            (table[cell] >> 8 << DENSE_CELL_BITS | (state - DENSE_CELLS)) << 8 | (32 - bits);
    }
}

/* Places the origin, with `size` zero bytes at it, and reads the tables around it. */
static void read_tables(struct builder *builder, uint32_t size, uint32_t head_width)
{
    uint32_t count = builder->first_table[DENSE_USES] - 1;

    take(builder->decoder, count * (uint32_t)sizeof(dense_table), CACHE_LINE);
    builder->origin = take_zeroed(builder->decoder, size);
    for (uint32_t table = 1, use = 0; table <= count && !builder->decoder->damaged; table++) {
        while (table >= builder->first_table[use + 1])
            use++;
        read_table(builder, *((dense_table *)builder->origin - table), use,
                   use == DENSE_FOR_HEADS ? head_width : 2);
    }
}

static void read_map(const struct builder *builder, enum dense_use use, uint8_t *map,
                     uint32_t count)
{
    struct dense_decoder *decoder = builder->decoder;

    while (count && !decoder->damaged) {
        uint32_t table = builder->first_table[use] +
                         dense_read_about(decoder, DENSE_TOPIC_MAP_TABLE, DENSE_MAX_TABLES);
        uint32_t run = dense_read_about(decoder, DENSE_TOPIC_MAP_RUN, count);

        decoder->damaged |= table >= builder->first_table[use + 1];
        for (run = run ? run : count, count -= run; run; run--)
            *map++ = (uint8_t)table;
    }
}

static uint8_t read_fact(const struct builder *builder, uint32_t most)
{
    return (uint8_t)dense_read_about(builder->decoder, DENSE_TOPIC_FORM, most);
}

static void read_operand(const struct builder *builder, const struct dense_model *model,
                         struct dense_site_form *form)
{
    form->operand = read_fact(builder, DENSE_OPERAND_KINDS - 1);
    if (!form->operand)
        return;
    builder->decoder->damaged |=
        dense_unit_of(form->operand) != model->unit || dense_size_with(form->operand) != form->size;
    form->unit = model->unit;
    form->family = &model->memory->family[dense_family_of(form->operand)];
    read_map(builder, DENSE_FOR_OPERANDS, (uint8_t *)form->maps, DENSE_OPERAND_CONTEXTS);
}

static void read_form(const struct builder *builder, struct dense_model *model, uint32_t head)
{
    struct dense_unit_model *units = model->origin;
    struct dense_form *form = &units->forms[head];
    uint32_t halfwords = read_fact(builder, 2);

    /* Damage may lead to a form that is not in use. */
    form->size = halfwords == 1 && model->unit == DENSE_UNIT_THUMB ? 2 : 4;
    form->head_map[0] = units->head_maps_after_match[head][0] = 1;
    if (!halfwords)
        return;
    form->bits = read_raw(builder->decoder, 16, 0xffff) << 16;
    form->bits |= dense_read_about(builder->decoder, DENSE_TOPIC_FORM, 0xffff);
    form->register_rotation = read_fact(builder, 31);
    form->register_mask = read_fact(builder, 15) % 16U;
    form->field_count = read_fact(builder, form->size / 2);
    if (form->field_count > 0) {
        form->first_shift = form->size == 2 ? 16 : read_fact(builder, 31);
        form->first_width = read_fact(builder, 15) % 16U;
    }
    if (form->field_count > 1)
        form->second_width = read_fact(builder, 15) % 16U;
    read_map(builder, DENSE_FOR_HEADS, form->head_map, DENSE_REGISTERS);
    read_map(builder, DENSE_FOR_HEADS, units->head_maps_after_match[head], DENSE_REGISTERS);
    for (uint32_t i = 0; i < form->field_count; i++)
        read_map(builder, DENSE_FOR_FIRST_FIELDS + i, form->field_maps[i], DENSE_REGISTERS);
    model->has_marks |= head < DENSE_ENDING_FORMS;
    if (head < DENSE_SITE_FORMS) {
        units->site_forms[head].size = form->size;
        read_operand(builder, model, &units->site_forms[head]);
    }
}

/* The key of a Thumb unit tells its size, and its form must agree. */
static void read_keys(struct dense_decoder *decoder, struct dense_model *model)
{
    const struct dense_unit_model *units = model->origin;
    uint32_t count = dense_key_count(model->unit);
    uint32_t first_wide = model->unit == DENSE_UNIT_THUMB ? DENSE_FIRST_WIDE_KEY : 0;
    uint8_t *keys = model->form_of_key = take(decoder, count, CACHE_LINE);

    for (uint32_t key = 0; key < count && !decoder->damaged;) {
        uint32_t head = read_raw(decoder, 8, DENSE_FORMS - 1);
        uint32_t end = key + 1 + dense_read_about(decoder, DENSE_TOPIC_KEY_RUN, count - key - 1);

        decoder->damaged |= units->forms[head].size == 4 ? key < first_wide : end > first_wide;
        while (key < end)
            keys[key++] = (uint8_t)head;
    }
}

static void read_list(struct dense_decoder *decoder, enum dense_topic topic,
                      struct dense_list *list)
{
    uint32_t header = dense_read_about(decoder, DENSE_TOPIC_COUNT, DENSE_WORKSPACE_SIZE);
    uint32_t *zero = take(decoder, 4 + (header & ~3U), 4);

    if (!zero)
        return;
    *zero = 0;
    list->count = header / 4;
    list->values = zero + 1;
    read_sums(decoder, topic, header % 4, list->values, list->count);
}

static void read_units(const struct builder *builder, struct dense_model *model)
{
    struct dense_decoder *decoder = builder->decoder;

    model->memory = take_zeroed(decoder, sizeof *model->memory);
    if (decoder->damaged)
        return;
    model->memory->landmarks = &decoder->landmarks;
    for (uint32_t head = 0; head < DENSE_FORMS; head++)
        read_form(builder, model, head);
    read_keys(decoder, model);
    for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++)
        read_list(decoder, DENSE_TOPIC_POPULAR, &model->memory->family[kind].popular);
    dense_bind(model);
}

static void read_model(struct builder *builder, struct dense_model *model)
{
    struct dense_decoder *decoder = builder->decoder;
    uint32_t *first = builder->first_table;

    model->unit = dense_read_about(decoder, DENSE_TOPIC_COUNT, DENSE_UNIT_KINDS - 1);
    for (enum dense_use use = 0; use < DENSE_USES; use++)
        first[use + 1] = first[use] + dense_read_about(decoder, DENSE_TOPIC_COUNT,
                                                       DENSE_MAX_TABLES + 1 - first[use]);
    model->has_marks = false;
    bool is_bytes = model->unit == DENSE_UNIT_BYTE;
    read_tables(builder,
                is_bytes ? sizeof(struct dense_byte_model) : sizeof(struct dense_unit_model),
                is_bytes ? 2 : 1);
    model->origin = builder->origin;
    read_map(builder, DENSE_FOR_MATCHES, model->match_map, DENSE_MATCH_CONTEXTS);
    if (is_bytes)
        read_map(builder, DENSE_FOR_HEADS, builder->origin, DENSE_BYTE_CONTEXTS);
    else
        read_units(builder, model);
}

static void read_names(struct dense_decoder *decoder, struct dense_names *names)
{
    uint32_t *const facts[] = {&names->count, &names->entries, &names->offsets, &names->pieces,
                               &names->end};

    for (uint32_t i = 0; i < sizeof facts / sizeof *facts; i++)
        *facts[i] = dense_read_about(decoder, DENSE_TOPIC_COUNT, 1 << DENSE_PART_SIZE_BITS);
    decoder->damaged |=
        names->count && (names->offsets + 512 > names->end || names->pieces > names->end ||
                         ((uintptr_t)decoder->block.part_start + names->offsets) % 2);
    decoder->bookmarks = take(decoder, (names->count / DENSE_NAMES_PER_BOOKMARK + 1) * 4, 4);
    decoder->last_bookmark = 0;
    if (decoder->bookmarks)
        decoder->bookmarks[0] = names->entries;
}

void dense_read_models(struct dense_decoder *decoder)
{
    struct builder builder = {decoder, NULL, {1, 1, 1, 1, 1, 1 + DENSE_TOPICS}};

    decoder->block.reader.state = read_raw(decoder, DENSE_CELL_BITS, DENSE_CELLS);
    decoder->free = (uint8_t *)(decoder + 1);
    decoder->topics = NULL;
    read_tables(&builder, 4, 2);
    decoder->topics = builder.origin;
    read_names(decoder, &decoder->names);
    read_list(decoder, DENSE_TOPIC_LANDMARK, &decoder->landmarks.list);
    for (uint32_t i = 0; i < DENSE_ANCHORS; i++) {
        struct dense_anchor *anchor = &decoder->landmarks.anchors[i];

        anchor->bias = dense_read_about(decoder, DENSE_TOPIC_COUNT, UINT32_MAX);
        anchor->relative_mask = -dense_read_about(decoder, DENSE_TOPIC_COUNT, 1);
    }
    decoder->model_count = dense_read_about(decoder, DENSE_TOPIC_COUNT, DENSE_MAX_MODELS);
    for (uint32_t i = 0; i < decoder->model_count; i++)
        read_model(&builder, &decoder->models[i]);
}
