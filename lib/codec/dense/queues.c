/*
 * The first step for a batch of blocks: all their symbols are decoded, one queue after another.
 * So a table is in the cache only while its queue is filled, and costs the tokens one line.
 */
#include "lib/codec/dense/decoder.h"

/* Asks for a table, and for as many lines of its values as `count` symbols are likely to need. */
static void preload_table(const struct dense_tables *tables, uint32_t table, uint32_t count)
{
    enum { VALUES_PER_SYMBOL = 2 };
    const uint32_t *cells = dense_table_at(tables->pivot, table);
    const dense_half *values = tables->pivot + tables->values_end[table - 1];
    const dense_half *end = tables->pivot + tables->values_end[table];
    uint32_t most = count * VALUES_PER_SYMBOL;

    dense_preload(cells, cells + DENSE_CELLS);
    dense_preload(values, (uint32_t)(end - values) < most ? end : values + most);
}

/*
 * Fills a queue at `start`, and returns where the next may start. `tables` gives the number of the
 * table of its items or heads, then those of its fields.
 */
static uint8_t *fill_queue(struct dense_decoder *decoder, const struct dense_model *model,
                           struct dense_recipe *recipe, const uint8_t *tables, uint8_t *start)
{
    uint32_t size = dense_item_size(recipe->item);
    uint32_t room = (uint32_t)(decoder->queues_end - start);
    uint32_t count =
        dense_read_about(&decoder->input, DENSE_TOPIC_QUEUE_SIZE, size == 2 ? room / 2 : room / 4);

    decoder->input.damaged |= count > decoder->items_left;
    if (!count)
        return start;
    decoder->items_left -= count;
    recipe->pivot = model->tables.pivot;
    for (uint32_t i = 0; i <= (recipe->item < DENSE_SYMBOL ? recipe->item : 0); i++) {
        recipe->tables[i] = dense_table_at(recipe->pivot, tables[i]);
        if (model->cursor.features & FEATURE_PRELOAD)
            preload_table(&model->tables, tables[i], count);
    }
    dense_read_queue(&decoder->input, recipe, start, count);
    return start + ((count * size + 3) & ~3U);
}

static uint8_t *fill_table_queues(struct dense_decoder *decoder, struct dense_model *model,
                                  uint8_t *next)
{
    const uint32_t *first = model->tables.first;
    struct dense_recipe recipe;

    model->queues[0] = next; /* which only damage leads to */
    for (uint32_t table = 1; table < first[DENSE_USES]; table++) {
        model->queues[table] = next;
        if (table >= first[DENSE_FOR_FIRST_FIELDS] && table < first[DENSE_FOR_MATCHES])
            continue;
        recipe.item = table < first[DENSE_FOR_MATCHES]    ? DENSE_SYMBOL
                      : table < first[DENSE_FOR_OPERANDS] ? DENSE_NUMBER
                                                          : DENSE_OPERAND;
        next = fill_queue(decoder, model, &recipe, &(uint8_t){(uint8_t)table}, next);
    }
    return next;
}

static uint8_t *fill_form_queues(struct dense_decoder *decoder, struct dense_model *model,
                                 uint8_t *next)
{
    struct dense_recipe recipe;

    for (uint32_t number = 0; number < DENSE_FORMS; number++) {
        const struct dense_form *form = &model->forms[number];

        model->heads[number].entries = next;
        if (!form->is_used)
            continue;
        recipe.item = DENSE_ENTRY + form->field_count;
        recipe.shift = form->shift;
        recipe.widths[0] = form->widths[0];
        recipe.widths[1] = form->widths[1];
        next = fill_queue(decoder, model, &recipe, form->tables, next);
    }
    return next;
}

void dense_read_batch(struct dense_decoder *decoder)
{
    uint8_t *next = decoder->queues;

    for (uint32_t i = 0; i < decoder->model_count && !decoder->input.damaged; i++) {
        struct dense_model *model = decoder->models[i];

        model->is_in_batch = dense_read_raw(&decoder->input, 1, 1);
        model->margin = 0;
        if (!model->is_in_batch)
            continue;
        next = fill_table_queues(decoder, model, next);
        if (model->unit != DENSE_UNIT_BYTE)
            next = fill_form_queues(decoder, model, next);
        model->margin = (uint32_t)(decoder->input.workspace_end - next);
        dense_account(decoder, model->content, 0);
    }
}

static const uint8_t *furthest_item(const struct dense_model *model)
{
    const uint8_t *furthest = model->queues[0];

    for (uint32_t table = 1; table < model->tables.first[DENSE_USES]; table++)
        furthest = model->queues[table] > furthest ? model->queues[table] : furthest;
    for (uint32_t form = 0; model->unit != DENSE_UNIT_BYTE && form < DENSE_FORMS; form++)
        furthest = model->heads[form].entries > furthest ? model->heads[form].entries : furthest;
    return furthest;
}

/* Looking at every queue would upset the cache, so it is put off while the worst case fits. */
bool dense_reserve_margin(const struct dense_decoder *decoder, struct dense_model *model,
                          uint32_t size)
{
    if (model->is_in_batch && model->margin < DENSE_MOST_TAKEN(size))
        model->margin = (uint32_t)(decoder->input.workspace_end - furthest_item(model));
    if (model->margin < DENSE_MOST_TAKEN(size))
        return false;
    model->margin -= DENSE_MOST_TAKEN(size);
    return true;
}
