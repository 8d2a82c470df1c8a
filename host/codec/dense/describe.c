#include "host/codec/dense/describe.h"

/* Added to a topic while there are no tables for topics yet. */
enum { WITHOUT_TABLES = DENSE_TOPICS };

void describe_number(struct bytes *symbols, enum dense_topic topic, uint32_t number)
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

static void describe_group(struct bytes *symbols, const struct table *table,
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

static void describe_table(struct bytes *symbols, const struct table *table, enum dense_use use,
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

void describe_topic(struct bytes *symbols, const struct table *table)
{
    describe_table(symbols, table, DENSE_FOR_MATCHES, WITHOUT_TABLES);
}

/* How many bytes from the first on are equal. */
static uint32_t run_length(const uint8_t *bytes, uint32_t count)
{
    uint32_t run = 1;

    while (run < count && bytes[run] == bytes[0])
        run++;
    return run;
}

static void describe_map(struct bytes *symbols, const struct model *model, uint32_t first,
                         uint32_t count)
{
    uint32_t first_table = model->first_table[smaller(model->stream_of[first], DENSE_FOR_OPERANDS)];

    for (uint32_t run; count; first += run, count -= run) {
        run = run_length(model->map + first, count);
        describe_number(symbols, DENSE_TOPIC_MAP_TABLE, model->map[first] - first_table);
        describe_number(symbols, DENSE_TOPIC_MAP_RUN, run == count ? 0 : run);
    }
}

static void describe_form(struct bytes *symbols, const struct model *model, uint32_t index)
{
    const struct form *form = &model->forms[index];

    describe_number(symbols, DENSE_TOPIC_FORM, form->size / 2);
    if (!form->size)
        return;
    put_bits(symbols, form->bits >> 16, 16);
    describe_number(symbols, DENSE_TOPIC_FORM, form->bits & 0xffff);
    describe_number(symbols, DENSE_TOPIC_FORM, form->register_rotation);
    describe_number(symbols, DENSE_TOPIC_FORM, form->register_mask);
    describe_number(symbols, DENSE_TOPIC_FORM, form->field_count);
    if (form->field_count && form->size == 4)
        describe_number(symbols, DENSE_TOPIC_FORM, form->fields[0].shift);
    for (uint32_t i = 0; i < form->field_count; i++)
        describe_number(symbols, DENSE_TOPIC_FORM, form->fields[i].width - 1U);
    describe_map(symbols, model, form->first_head_context, DENSE_REGISTERS);
    describe_map(symbols, model, form->first_head_context + DENSE_REGISTERS, DENSE_REGISTERS);
    for (uint32_t i = 0; i < form->field_count; i++)
        describe_map(symbols, model, form->fields[i].first_context, DENSE_REGISTERS);
    if (index < DENSE_SITE_FORMS)
        describe_number(symbols, DENSE_TOPIC_FORM, form->operand);
    if (form->operand)
        describe_map(symbols, model, form->first_operand_context, DENSE_OPERAND_CONTEXTS);
}

static void describe_list(struct bytes *symbols, enum dense_topic topic, const uint32_t *values,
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

static void describe_units(struct bytes *symbols, const struct model *model)
{
    uint32_t key_count = dense_key_count(model->units->kind);

    for (uint32_t i = 0; i < DENSE_FORMS; i++)
        describe_form(symbols, model, i);
    for (uint32_t key = 0, run; key < key_count; key += run) {
        run = run_length(model->form_of_key + key, key_count - key);
        put_bits(symbols, model->form_of_key[key], 8);
        describe_number(symbols, DENSE_TOPIC_KEY_RUN, run - 1);
    }
    for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++)
        describe_list(symbols, DENSE_TOPIC_POPULAR, ITEMS(uint32_t, model->popular[kind]),
                      COUNT(uint32_t, model->popular[kind]));
}

void describe_part(struct bytes *symbols, const struct part *part)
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

/* The streams of operands share one list of tables. */
static uint32_t end_of_tables(const struct model *model, enum dense_use use)
{
    return model->first_table[use == DENSE_FOR_OPERANDS ? STREAMS : use + 1];
}

void describe_model(struct bytes *symbols, const struct model *model, const struct table *tables)
{
    describe_number(symbols, DENSE_TOPIC_COUNT, model->units->kind);
    for (enum dense_use use = 0; use < DENSE_USES; use++)
        describe_number(symbols, DENSE_TOPIC_COUNT,
                        end_of_tables(model, use) - model->first_table[use]);
    for (enum dense_use use = 0; use < DENSE_USES; use++) {
        for (uint32_t i = model->first_table[use]; i < end_of_tables(model, use); i++)
            describe_table(symbols, &tables[i], use, 0);
    }
    describe_map(symbols, model, 0, DENSE_MATCH_CONTEXTS);
    if (model->units->kind == DENSE_UNIT_BYTE)
        describe_map(symbols, model, DENSE_MATCH_CONTEXTS, DENSE_BYTE_CONTEXTS);
    else
        describe_units(symbols, model);
}
