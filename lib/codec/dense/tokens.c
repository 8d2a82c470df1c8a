/*
 * The second step for a batch: tokens take items from the queues, and give the output. This is for
 * the host; tokens.S, operands.S and bytes.S do the same in the stub.
 */
#include <stddef.h>

#include "lib/codec/dense/decoder.h"

void dense_fill_zeros(dense_word *out, const dense_word *end)
{
    while (out < end)
        *out++ = 0;
}

void dense_bind(struct dense_model *model)
{
    (void)model;
}

static uint32_t take_symbol(dense_queue *queue)
{
    *queue += 2;
    return *(const dense_half *)(*queue - 2);
}

static uint32_t position_of(const struct dense_cursor *cursor)
{
    return (uint32_t)(cursor->next - cursor->part_start);
}

/* Returns whether the new distance leads to a source in the part. */
static bool take_distance(struct dense_model *model, dense_queue *queue, bool is_far)
{
    struct dense_cursor *cursor = &model->cursor;
    uint32_t distance = dense_take_word(queue);

    if (is_far)
        distance += (uint32_t)(cursor->next - cursor->block_start) >> model->unit;
    cursor->distance = distance << model->unit;
    return distance - 1 < position_of(cursor) >> model->unit;
}

uint32_t dense_read_bytes(struct dense_model *model)
{
    struct dense_cursor *cursor = &model->cursor;

    while (cursor->next < cursor->end) {
        uint32_t head = take_symbol(&model->queues[model->byte_map[cursor->head]]);
        uint32_t length = head % DENSE_MAX_BYTE_MATCH + 1;
        bool is_far = head >= DENSE_BYTE_FAR;
        uint32_t context = is_far ? DENSE_FAR_CONTEXT : dense_distance_context(length);

        if (head < DENSE_BYTE_NEAR) {
            cursor->head = *cursor->next++ = (uint8_t)head;
            continue;
        }
        if (head >= DENSE_BYTE_NAME)
            return head;
        if (head < DENSE_BYTE_REPEAT &&
            !take_distance(model, &model->queues[model->match_map[context]], is_far))
            return DENSE_BAD_MATCH;
        for (; length; length--, cursor->next++)
            *cursor->next = *(cursor->next - cursor->distance);
        cursor->head = DENSE_AFTER_MATCH + cursor->next[-1];
    }
    return 0;
}

static void store_with_operand(struct dense_model *model, struct dense_kind kind, uint32_t word,
                               uint32_t value, uint32_t end)
{
    uint32_t position = end - kind.size;

    dense_store(kind.unit, model->cursor.part_start + position,
                dense_with_operand(kind.operand, word, value, position), kind.size);
}

static void pass_mark(struct dense_model *model)
{
    struct dense_mark *mark = &model->marks[model->next_mark];
    struct dense_waiter *next = mark->waiters;

    mark->position = position_of(&model->cursor);
    model->marks[(model->next_mark + DENSE_MARKS / 2) % DENSE_MARKS].waiters = NULL;
    model->next_mark = (model->next_mark + 1) % DENSE_MARKS;
    while (next) {
        struct dense_waiter *waiter = next;

        next = waiter->next;
        waiter->next = NULL; /* damage could have made a ring of them */
        store_with_operand(model, dense_kind(waiter->kind), waiter->word, mark->position,
                           waiter->end);
    }
}

/* The value of a mark, or a stand-in if the unit must wait for it. */
static uint32_t name_mark(struct dense_model *model, uint32_t number, uint32_t kind, uint32_t word)
{
    struct dense_mark *mark = &model->marks[(model->next_mark + number) % DENSE_MARKS];

    mark->caller = position_of(&model->cursor);
    if (number % DENSE_MARKS >= DENSE_MARKS / 2)
        return mark->position;
    model->last_waiter = (model->last_waiter + 1) % DENSE_WAITERS;
    model->waiters[model->last_waiter] =
        (struct dense_waiter){mark->waiters, {kind}, word, mark->caller};
    mark->waiters = &model->waiters[model->last_waiter];
    return dense_stand_in(mark->caller);
}

/* The cursor is at the end of the unit. */
static uint32_t take_operand(struct dense_model *model, uint32_t form, uint32_t word,
                             bool is_copied)
{
    struct dense_cursor *cursor = &model->cursor;
    struct dense_kind kind = dense_kind(model->forms[form].kind);
    enum dense_family family = dense_family_of(kind.operand);
    struct dense_family_memory *memory = &model->memory.family[family];
    uint32_t item = dense_take_word(model->sites[form].operands[is_copied]);
    uint32_t number = (uint32_t)((int32_t)item >> DENSE_TAG_BITS);
    uint32_t given = position_of(cursor);

    switch (dense_mode_of(item)) {
    case DENSE_MODE_COPY:
        return dense_operand_value(kind.operand, word,
                                   given - kind.size - (family == DENSE_CALLS) * cursor->distance);
    case DENSE_MODE_MARK:
        return name_mark(model, number, model->forms[form].kind, word);
    case DENSE_MODE_ABSOLUTE:
        given = take_symbol(&model->queues[memory->top_table]) << DENSE_FIELDS_BITS;
        break;
    case DENSE_MODE_CALLER:
        given = model->marks[(model->next_mark - 1) % DENSE_MARKS].caller;
        break;
    default:
        break;
    }
    return dense_resolve(memory, &model->landmarks, item, number, given);
}

static void put_unit(struct dense_model *model, uint32_t form, uint32_t word, bool is_copied)
{
    struct dense_cursor *cursor = &model->cursor;
    struct dense_kind kind = dense_kind(model->forms[form].kind);

    dense_store(kind.unit, cursor->next, word, kind.size);
    cursor->next += kind.size;
    if (kind.operand) {
        uint32_t *high_half = &model->memory.high_half[dense_moved_register(kind.unit, word)];
        uint32_t value = *high_half;

        if (dense_family_of(kind.operand) == DENSE_HIGH_HALVES && value)
            *high_half = 0;
        else
            value = take_operand(model, form, word, is_copied);
        if (dense_is_movw(kind.operand))
            *high_half = value >> 16;
        store_with_operand(model, kind, word, value, position_of(cursor));
    }
    if (kind.role == DENSE_ENDING)
        pass_mark(model);
}

static void read_literal(struct dense_model *model, uint32_t form)
{
    struct dense_cursor *cursor = &model->cursor;
    struct dense_kind kind = dense_kind(model->forms[form].kind);
    uint32_t entry = dense_take_word(&model->heads[form].entries);
    uint32_t word = model->heads[form].bits ^ entry % (1 << DENSE_FIELDS_BITS);

    if (kind.size == 2)
        word <<= 16;
    if (kind.role == DENSE_OPEN)
        word ^= take_symbol(&model->queues[model->open_table]) << DENSE_FIELDS_BITS;
    if (kind.role == DENSE_PATCH)
        word ^= dense_load(kind.unit, cursor->next - cursor->distance);
    put_unit(model, form, word, false);
    cursor->head = entry >> DENSE_FIELDS_BITS;
}

/* Returns whether the match is well formed. */
static bool read_match(struct dense_model *model, uint32_t head)
{
    struct dense_cursor *cursor = &model->cursor;
    uint32_t length = model->heads[head].bits;
    uint32_t form = 0;

    if (!length)
        length = dense_take_word(&model->queues[model->match_map[DENSE_LENGTH_CONTEXT]]);
    if (length - 1 >= DENSE_MAX_UNIT_MATCH ||
        (head < DENSE_HEAD_REPEAT &&
         !take_distance(model, model->heads[head].next, head >= DENSE_HEAD_FAR)))
        return false;
    for (; length; length--) {
        uint32_t word = dense_load(model->unit, cursor->next - cursor->distance);

        form = model->form_of_key[dense_key(model->unit, word)];
        put_unit(model, form, word, true);
    }
    cursor->head = take_symbol(model->heads[form].next) % DENSE_HEADS;
    return true;
}

uint32_t dense_read_units(struct dense_model *model)
{
    while (model->cursor.next < model->cursor.end) {
        if (model->cursor.head < DENSE_FORMS)
            read_literal(model, model->cursor.head);
        else if (!read_match(model, model->cursor.head))
            return DENSE_BAD_MATCH;
    }
    return 0;
}
