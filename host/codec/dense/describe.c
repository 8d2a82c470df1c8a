#include "host/codec/dense/describe.h"

/* Added to a topic while there are no tables for topics yet. */
enum { WITHOUT_TABLES = DENSE_TOPICS };

void describe_number(struct symbols *symbols, enum dense_topic topic, uint32_t number)
{
    bool is_spread = topic == DENSE_TOPIC_POPULAR || topic == DENSE_TOPIC_LANDMARK ||
                     topic == DENSE_TOPIC_KEY_RUN || topic == DENSE_TOPIC_COUNT ||
                     topic > DENSE_TOPIC_FIRST_VALUE;
    uint32_t exact_bits = is_spread ? 4 : 8;

    if (topic < DENSE_TOPICS) {
        put_number(symbols, topic, number_symbol(number, number >> exact_bits ? 2 : exact_bits),
                   number);
    } else {
        put_bits(symbols, bit_length(number), DENSE_LENGTH_BITS);
        put_bits(symbols, number, bit_length(number >> 1));
    }
}

static void describe_group(struct symbols *symbols, const struct table *table,
                           const struct group *group, enum dense_use use, uint32_t topics)
{
    const struct tally *values = table->values + group->first;

    if (group->is_escape) {
        describe_number(symbols, topics + DENSE_TOPIC_CELL, DENSE_CELL_ESCAPE);
        return;
    }
    if (group->count < 1U << group->bits) {
        describe_number(symbols, topics + DENSE_TOPIC_CELL, DENSE_CELL_PARTIAL);
        describe_number(symbols, topics + DENSE_TOPIC_COUNT, group->count - 1);
    } else {
        describe_number(symbols, topics + DENSE_TOPIC_CELL, group->bits);
    }
    describe_number(symbols, topics + DENSE_TOPIC_FIRST_VALUE + use, values[0].value);
    for (uint32_t i = 1; i < group->count; i++)
        describe_number(symbols, topics + DENSE_TOPIC_GAP + dense_gap_class(use, group->bits),
                        values[i].value - values[i - 1].value - 1);
}

static void describe_table(struct symbols *symbols, const struct table *table, enum dense_use use,
                           uint32_t topics)
{
    uint32_t end_of_last[DENSE_CELLS] = {0};

    for (uint32_t end = 1; end <= DENSE_CELLS; end++) {
        uint32_t group = table->group_of_cell[end - 1];

        if (end_of_last[group])
            describe_number(symbols, topics + DENSE_TOPIC_CELL,
                            DENSE_CELL_ESCAPE + end - end_of_last[group]);
        else
            describe_group(symbols, table, &table->groups[group], use, topics);
        end_of_last[group] = end;
    }
}

void describe_topic(struct symbols *symbols, const struct table *table)
{
    describe_table(symbols, table, DENSE_FOR_MATCHES, WITHOUT_TABLES);
}

void describe_stored(struct symbols *symbols, struct span data)
{
    for (size_t at = 0; at < data.size; at += 2)
        put_bits(symbols, at + 1 < data.size ? span_le16(data, at) : data.data[at], 16);
}

/* How many bytes from the first on are equal. */
static uint32_t run_length(const uint8_t *bytes, uint32_t count)
{
    uint32_t run = 1;

    while (run < count && bytes[run] == bytes[0])
        run++;
    return run;
}

/* The first of a model's tables that has this use, or a later one. */
static uint32_t first_table_for(const struct model *model, enum dense_use use)
{
    uint32_t stream = 0;

    while (stream < STREAMS && use_of(stream) < use)
        stream++;
    return model->first_table[stream];
}

static void describe_table_of(struct symbols *symbols, const struct model *model, uint32_t context)
{
    describe_number(symbols, DENSE_TOPIC_MAP_TABLE,
                    model->map[context] -
                        first_table_for(model, use_of(model->stream_of[context])));
}

static void describe_map(struct symbols *symbols, const struct model *model, uint32_t first,
                         uint32_t count)
{
    for (uint32_t run; count; first += run, count -= run) {
        run = run_length(model->map + first, count);
        describe_table_of(symbols, model, first);
        describe_number(symbols, DENSE_TOPIC_MAP_RUN, run == count ? 0 : run);
    }
}

static bool is_same_kind(struct dense_kind a, struct dense_kind b)
{
    return a.unit == b.unit && a.size == b.size && a.role == b.role && a.operand == b.operand;
}

static uint32_t number_of_kind(struct dense_kind wanted)
{
    uint32_t number = 0;

    while (!is_same_kind(dense_kind(number), wanted))
        number++;
    return number;
}

static void describe_form(struct symbols *symbols, const struct model *model,
                          const struct form *form)
{
    bool is_narrow = form->kind.size == 2;

    describe_number(symbols, DENSE_TOPIC_FORM,
                    form->kind.size ? 1 + number_of_kind(form->kind) : 0);
    if (!form->kind.size)
        return;
    put_bits(symbols, form->bits >> 16, 16);
    if (!is_narrow)
        describe_number(symbols, DENSE_TOPIC_FORM, form->bits & 0xffff);
    describe_number(symbols, DENSE_TOPIC_FORM, form->field_count);
    describe_number(symbols, DENSE_TOPIC_FORM, form->fields[0].shift % (is_narrow ? 16U : 32U));
    for (uint32_t i = 0; i < form->field_count; i++) {
        describe_number(symbols, DENSE_TOPIC_FORM, form->fields[i].width - 1U);
        describe_table_of(symbols, model, form->fields[i].context);
    }
    describe_table_of(symbols, model, form->after_literal);
    describe_table_of(symbols, model, form->after_match);
    for (uint32_t i = 0; form->kind.operand && i < 2; i++)
        describe_table_of(symbols, model, form->operand_context + i);
}

static void describe_list(struct symbols *symbols, enum dense_topic topic, const uint32_t *values,
                          uint32_t count)
{
    uint32_t all_bits = 0;

    for (uint32_t i = 0; i < count; i++)
        all_bits |= values[i];
    uint32_t scale = all_bits % 2 ? 0 : all_bits % 4 ? 1 : 2;
    describe_number(symbols, DENSE_TOPIC_COUNT, count << 2 | scale);
    for (uint32_t i = 0; i < count; i++)
        describe_number(symbols, topic, (values[i] - (i ? values[i - 1] : 0)) >> scale);
}

static void describe_units(struct symbols *symbols, const struct model *model)
{
    uint32_t key_count = dense_key_count(model->units->kind);

    put_bits(symbols, model->first_head, 8);
    describe_table_of(symbols, model, OPEN_CONTEXT);
    for (uint32_t i = 0; i < DENSE_FORMS; i++)
        describe_form(symbols, model, &model->forms[i]);
    for (uint32_t key = 0, run; key < key_count; key += run) {
        run = run_length(model->form_of_key + key, key_count - key);
        put_bits(symbols, model->form_of_key[key], 8);
        describe_number(symbols, DENSE_TOPIC_KEY_RUN, run - 1);
    }
    for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++) {
        describe_table_of(symbols, model, TOP_CONTEXT + kind);
        describe_list(symbols, DENSE_TOPIC_POPULAR, model->popular[kind].items,
                      model->popular[kind].count);
    }
}

void describe_part(struct symbols *symbols, const struct part *part)
{
    const struct dense_landmarks *landmarks = &part->landmarks;
    const struct dense_names *names = &part->names;
    const uint32_t facts[] = {names->count, names->entries, names->offsets, names->pieces,
                              names->end};

    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        describe_number(symbols, DENSE_TOPIC_COUNT, facts[i]);
    describe_list(symbols, DENSE_TOPIC_LANDMARK, landmarks->list.values, landmarks->list.count);
    for (uint32_t i = 0; i < DENSE_ANCHORS; i++) {
        describe_number(symbols, DENSE_TOPIC_COUNT, landmarks->anchors[i].bias);
        describe_number(symbols, DENSE_TOPIC_COUNT, landmarks->anchors[i].relative_mask & 1);
    }
}

void describe_model(struct symbols *symbols, const struct model *model, const struct table *tables)
{
    describe_number(symbols, DENSE_TOPIC_COUNT, model->units->kind);
    describe_number(symbols, DENSE_TOPIC_COUNT, content_of(model->region));
    for (enum dense_use use = 0; use < DENSE_USES; use++)
        describe_number(symbols, DENSE_TOPIC_COUNT,
                        first_table_for(model, use + 1) - first_table_for(model, use));
    for (enum stream stream = 0; stream < STREAMS; stream++) {
        for (uint32_t i = model->first_table[stream]; i < model->first_table[stream + 1]; i++)
            describe_table(symbols, &tables[i], use_of(stream), 0);
    }
    describe_map(symbols, model, 0, DENSE_MATCH_CONTEXTS);
    if (model->units->kind == DENSE_UNIT_BYTE)
        describe_map(symbols, model, BYTE_CONTEXT, DENSE_BYTE_CONTEXTS);
    else
        describe_units(symbols, model);
}
