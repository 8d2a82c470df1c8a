/* Reads the pieces of a description: tables of the entropy coder, maps and lists. */
#include <stddef.h>

#include "lib/codec/dense/input.h"

/* Reads `count` numbers, and adds to each, once it is shifted, the word before it. */
static void read_sums(struct dense_input *input, uint32_t topic, uint32_t scale, uint32_t *sums,
                      uint32_t count)
{
    if (input->topics) {
        struct dense_recipe recipe;

        recipe.item = DENSE_NUMBER;
        recipe.pivot = input->topics;
        recipe.tables[0] = dense_table_at(input->topics, 1 + topic);
        dense_read_queue(input, &recipe, sums, count);
    } else {
        for (uint32_t i = 0; i < count; i++)
            sums[i] = dense_read_about(input, topic, UINT32_MAX);
    }
    for (uint32_t sum = sums[-1]; count; count--, sums++)
        *sums = sum += *sums << scale;
}

/* Lists a group's values, and returns the index of the first above the group's bits. */
static uint32_t read_group(struct dense_input *input, const dense_half *pivot, uint32_t code,
                           enum dense_use use)
{
    uint32_t count =
        code == DENSE_CELL_PARTIAL
            ? 1 + dense_read_about(input, DENSE_TOPIC_COUNT, (1 << DENSE_MAX_GROUP_BITS) - 1)
            : 1U << code;
    uint32_t bits = 0;

    while (1U << bits < count)
        bits++;
    dense_half *values = dense_take(input, 2U << bits, 2);
    if (!values)
        return 0;
    /* Each value is one more than the sum of its gap and the one before. */
    input->group[0] = dense_read_about(input, DENSE_TOPIC_FIRST_VALUE + use, UINT16_MAX);
    if (bits)
        read_sums(input, DENSE_TOPIC_GAP + dense_gap_class(use, bits), 0, input->group + 1,
                  count - 1);
    for (uint32_t i = 0; i < count; i++)
        values[i] = (uint16_t)(input->group[i] + i);
    uint32_t index = (uint32_t)(values - pivot);
    input->damaged |= index + (1U << bits) > DENSE_INDEX_LIMIT;
    return index << 8 | bits;
}

static void read_table(struct dense_input *input, const dense_half *pivot, dense_table table,
                       enum dense_use use)
{
    uint8_t owner[DENSE_CELLS];    /* the first cell of the same group */
    uint8_t shrunken[DENSE_CELLS]; /* by owner: the state before bits are read, from the count on */

    for (uint32_t cell = 0; cell < DENSE_CELLS; cell++) {
        uint32_t code = dense_read_about(input, DENSE_TOPIC_CELL, DENSE_CELL_ESCAPE + cell);

        owner[cell] = (uint8_t)cell;
        shrunken[cell] = 0;
        table[cell] = DENSE_ESCAPE_INDEX;
        if (code > DENSE_CELL_ESCAPE) {
            owner[cell] = owner[cell - (code - DENSE_CELL_ESCAPE)];
            table[cell] = table[owner[cell]];
        } else if (code < DENSE_CELL_ESCAPE) {
            table[cell] = read_group(input, pivot, code, use);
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

/* Reads as many as tables->first says, and places their pivot. */
static void read_counted_tables(struct dense_input *input, struct dense_tables *tables)
{
    uint32_t count = tables->first[DENSE_USES] - 1;
    dense_table *cells = dense_take(input, count * (uint32_t)sizeof *cells, WORKSPACE_ALIGNMENT);

    tables->pivot = dense_take(input, sizeof(dense_half), 1); /* the escape's place */
    tables->values_end[0] = 1;
    for (uint32_t table = 1, use = 0; table <= count && !input->damaged; table++) {
        while (table >= tables->first[use + 1])
            use++;
        read_table(input, tables->pivot, cells[count - table], use);
        tables->values_end[table] = (uint32_t)((const dense_half *)input->free - tables->pivot);
    }
}

void dense_read_topics(struct dense_input *input, uint32_t count)
{
    struct dense_tables *topics = &input->topic_tables;

    for (enum dense_use use = 0; use <= DENSE_USES; use++)
        topics->first[use] = use < DENSE_USES ? 1 : 1 + count;
    input->reader.state = dense_read_raw(input, DENSE_CELL_BITS, DENSE_CELLS);
    input->topics = NULL;
    read_counted_tables(input, topics);
    input->topics = topics->pivot;
}

void dense_read_tables(struct dense_input *input, struct dense_tables *tables)
{
    uint32_t *first = tables->first;

    first[0] = 1;
    for (enum dense_use use = 0; use < DENSE_USES; use++)
        first[use + 1] = first[use] + dense_read_about(input, DENSE_TOPIC_COUNT,
                                                       DENSE_MAX_TABLES + 1 - first[use]);
    read_counted_tables(input, tables);
}

void dense_read_map(struct dense_input *input, const struct dense_tables *tables,
                    enum dense_use use, uint8_t *map, uint32_t count)
{
    while (count && !input->damaged) {
        uint32_t table =
            tables->first[use] + dense_read_about(input, DENSE_TOPIC_MAP_TABLE, DENSE_MAX_TABLES);
        uint32_t run = dense_read_about(input, DENSE_TOPIC_MAP_RUN, count);

        input->damaged |= table >= tables->first[use + 1];
        for (run = run ? run : count, count -= run; run; run--)
            *map++ = (uint8_t)table;
    }
}

uint32_t dense_read_keys(struct dense_input *input, enum dense_unit unit, uint8_t *form_of_key,
                         uint32_t key, uint32_t form_count)
{
    uint32_t form = dense_read_raw(input, 8, form_count - 1);
    uint32_t end =
        key + 1 + dense_read_about(input, DENSE_TOPIC_KEY_RUN, dense_key_count(unit) - key - 1);

    for (; key < end && key % 4; key++)
        form_of_key[key] = (uint8_t)form;
    /* The next run mends what this writes past its end. */
    for (form *= 0x01010101; key < end; key += 4)
        *(dense_word *)(form_of_key + key) = form;
    return end;
}

void dense_read_list(struct dense_input *input, enum dense_topic topic, struct dense_list *list)
{
    uint32_t header = dense_read_about(input, DENSE_TOPIC_COUNT, INT32_MAX);
    uint32_t *zero = dense_take(input, 4 + (header & ~3U), 4);

    if (!zero)
        return;
    *zero = 0;
    list->count = header / 4;
    list->values = zero + 1;
    read_sums(input, topic, header % 4, list->values, list->count);
}

void dense_read_landmarks(struct dense_input *input, struct dense_landmarks *landmarks)
{
    dense_read_list(input, DENSE_TOPIC_LANDMARK, &landmarks->list);
    for (uint32_t i = 0; i < DENSE_ANCHORS; i++) {
        landmarks->anchors[i].bias = dense_read_about(input, DENSE_TOPIC_COUNT, UINT32_MAX);
        landmarks->anchors[i].relative_mask = -dense_read_about(input, DENSE_TOPIC_COUNT, 1);
    }
}

void dense_read_names(struct dense_input *input, struct dense_speller *speller,
                      const uint8_t *part_start)
{
    struct dense_names *names = &speller->names;
    uint32_t *const facts[] = {&names->count, &names->entries, &names->offsets, &names->pieces,
                               &names->end};

    for (uint32_t i = 0; i < sizeof facts / sizeof *facts; i++)
        *facts[i] = dense_read_about(input, DENSE_TOPIC_COUNT, 1 << DENSE_PART_SIZE_BITS);
    input->damaged |= names->count &&
                      (names->offsets + 2 * DENSE_NAME_CODES > names->end ||
                       names->pieces > names->end || ((uintptr_t)part_start + names->offsets) % 2);
    speller->part = part_start;
    speller->bookmarks = dense_take(input, (names->count / DENSE_NAMES_PER_BOOKMARK + 1) * 4, 4);
    speller->last_bookmark = 0;
    if (speller->bookmarks)
        speller->bookmarks[0] = names->entries;
}
