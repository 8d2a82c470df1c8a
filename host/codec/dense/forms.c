/* Gives the commonest patterns among a model's units a form each. */
#include <stdlib.h>
#include <string.h>

#include "host/codec/dense/patterns.h"

enum { GENERAL_WIDE = DENSE_SITE_FORMS, GENERAL_NARROW };
/* How often a pattern, or a whole unit, must occur to pay for a form. */
enum { MIN_KEYED_COUNT = 100, MIN_WHOLE_COUNT = 500 };
enum { SHAPE_BITS = 16 };

struct candidate {
    const struct pattern *pattern;
    uint32_t bits, example, size, count;
    uint32_t form;
};

static int commonest_first(const void *left, const void *right)
{
    const struct candidate *a = left;
    const struct candidate *b = right;

    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return a->bits != b->bits ? (a->bits > b->bits ? 1 : -1)
                              : (a->pattern > b->pattern) - (a->pattern < b->pattern);
}

static uint16_t add_contexts(struct model *model, uint32_t stream, uint32_t count)
{
    memset(model->stream_of + model->context_count, (int)stream, count);
    model->context_count += count;
    return (uint16_t)(model->context_count - count);
}

static void add_field(struct model *model, struct form *form, uint32_t mask)
{
    struct field *field = &form->fields[form->field_count];

    if (!mask)
        return;
    field->mask = mask;
    field->shift = form->field_count ? 0 : form->size == 2 ? 16 : (uint8_t)__builtin_ctz(mask);
    field->width = (uint8_t)bit_length(mask >> field->shift);
    field->first_context =
        add_contexts(model, DENSE_FOR_FIRST_FIELDS + form->field_count++, DENSE_REGISTERS);
}

static void make_form(struct model *model, const struct candidate *candidate)
{
    const struct pattern *pattern = candidate->pattern;
    struct form *form = &model->forms[candidate->form];
    uint32_t operand_mask = dense_operand_mask(pattern->operand);
    uint32_t open = ~(pattern->form_mask | operand_mask);

    *form = (struct form){
        /* Until it is filled in, an operand must hold bits whose key gives this form. */
        .bits = candidate->bits | (candidate->example & operand_mask),
        .size = (uint8_t)candidate->size,
        .register_rotation = (pattern->register_shift + 4) & 31,
        .register_mask = (uint8_t)((1U << pattern->register_bits) - 1),
        .operand = pattern->operand,
        .first_head_context = add_contexts(model, DENSE_FOR_HEADS, 2 * DENSE_REGISTERS),
    };
    if (candidate->size == 2) {
        add_field(model, form, open & 0xffff0000);
    } else {
        add_field(model, form, pattern->first_field_mask);
        add_field(model, form, open & ~pattern->first_field_mask);
    }
    if (form->operand)
        form->first_operand_context = add_contexts(
            model, DENSE_FOR_OPERANDS + dense_family_of(form->operand), DENSE_OPERAND_CONTEXTS);
}

static struct candidate *find_candidate(struct candidate *list, uint32_t count,
                                        const struct candidate *wanted)
{
    for (uint32_t i = 0; i < count; i++) {
        if (list[i].pattern == wanted->pattern && list[i].bits == wanted->bits)
            return &list[i];
    }
    return NULL;
}

/* Gives each key the form that it would like, from the first unit that has the key. */
static void describe_keys(const struct part *part, const struct model *model,
                          struct candidate *keys)
{
    const struct units *units = model->units;
    bool is_pointer[PAGES] = {false};

    if (units->kind == DENSE_UNIT_WORD)
        dense_find_pointer_pages(part, model, is_pointer);
    for (uint32_t i = 0; i < units->count; i++) {
        uint32_t word = units->shape[i];
        struct candidate *key = &keys[dense_key(units->kind, word)];

        if (key->count++)
            continue;
        key->pattern = word >> 16 && is_pointer[word >> PAGE_SHIFT]
                           ? dense_pointer_pattern()
                           : dense_pattern(model->region, word);
        key->bits = word & key->pattern->form_mask;
        key->example = word;
        key->size = dense_unit_size(units->kind, word);
    }
}

/* Numbers the candidates, commonest first. Those that find no number get a general form. */
static void make_forms(struct model *model, struct candidate *list, uint32_t count)
{
    const uint32_t ends[] = {DENSE_ENDING_FORMS, DENSE_SITE_FORMS,
                             DENSE_FORMS - model->tuning.whole_forms};
    uint32_t next[] = {0, DENSE_ENDING_FORMS, GENERAL_NARROW};

    make_form(model,
              &(struct candidate){dense_general_pattern(4), .size = 4, .form = GENERAL_WIDE});
    if (model->units->kind == DENSE_UNIT_THUMB)
        make_form(model,
                  &(struct candidate){dense_general_pattern(2), .size = 2, .form = next[2]++});
    qsort(list, count, sizeof *list, commonest_first);
    for (struct candidate *candidate = list; candidate < list + count; candidate++) {
        uint32_t range = candidate->pattern->ends_flow ? 0 : candidate->pattern->operand ? 1 : 2;

        if (candidate->count >= MIN_KEYED_COUNT && next[range] < ends[range]) {
            candidate->form = next[range]++;
            make_form(model, candidate);
        } else {
            candidate->form = candidate->size == 2 ? GENERAL_NARROW : GENERAL_WIDE;
        }
    }
}

/* The numbers left over go to the commonest whole units, which then take one symbol. */
static void make_whole_forms(struct model *model)
{
    const struct units *units = model->units;
    struct tally *tallies = allocate(1 << SHAPE_BITS, sizeof *tallies); /* values are units */
    uint8_t *head_of = allocate(1 << SHAPE_BITS, 1);

    /* A slot that shapes share goes to the one in the majority. */
    for (uint32_t i = 0; i < units->count; i++) {
        struct tally *tally = &tallies[hash_of_word(units->shape[i], SHAPE_BITS)];

        if (units->form[i] < DENSE_SITE_FORMS || !model->forms[units->form[i]].field_count)
            continue;
        if (!tally->count)
            tally->value = i;
        tally->count += units->shape[tally->value] == units->shape[i] ? 1 : -1U;
    }
    qsort(tallies, 1 << SHAPE_BITS, sizeof *tallies, by_falling_count);
    const struct tally *next = tallies;
    for (uint32_t head = DENSE_SITE_FORMS; head < DENSE_FORMS && next->count >= MIN_WHOLE_COUNT;
         head++) {
        struct form *form = &model->forms[head];

        if (form->size)
            continue;
        *form = model->forms[units->form[next->value]];
        form->bits = units->shape[next++->value];
        form->field_count = 0;
        form->first_head_context = add_contexts(model, DENSE_FOR_HEADS, 2 * DENSE_REGISTERS);
        head_of[hash_of_word(form->bits, SHAPE_BITS)] = (uint8_t)head;
    }
    for (uint32_t i = 0; i < units->count; i++) {
        uint8_t head = head_of[hash_of_word(units->shape[i], SHAPE_BITS)];

        if (head && model->forms[head].bits == units->shape[i])
            units->head[i] = head;
    }
    free(head_of);
    free(tallies);
}

static void choose_keyed_forms(const struct part *part, struct model *model)
{
    uint32_t key_count = dense_key_count(model->units->kind);
    struct candidate *keys = allocate(key_count, sizeof *keys);
    struct candidate *list = allocate(key_count, sizeof *list);
    uint32_t count = 0;

    describe_keys(part, model, keys);
    for (const struct candidate *key = keys; key < keys + key_count; key++) {
        struct candidate *same = key->count ? find_candidate(list, count, key) : NULL;

        if (same)
            same->count += key->count;
        else if (key->count)
            list[count++] = *key;
    }
    make_forms(model, list, count);
    /* A key that no unit has gets its neighbour's form, which is cheapest to describe. */
    for (uint32_t key = 0, form = GENERAL_WIDE; key < key_count; key++) {
        if (model->units->kind == DENSE_UNIT_THUMB && (key == 0 || key == DENSE_FIRST_WIDE_KEY))
            form = key ? GENERAL_WIDE : GENERAL_NARROW;
        if (keys[key].count)
            form = find_candidate(list, count, &keys[key])->form;
        model->form_of_key[key] = (uint8_t)form;
    }
    dense_assign_forms(model);
    make_whole_forms(model);
    free(list);
    free(keys);
}

void dense_choose_forms(const struct part *part, struct model *model)
{
    add_contexts(model, DENSE_FOR_MATCHES, DENSE_MATCH_CONTEXTS);
    if (model->units->kind == DENSE_UNIT_BYTE)
        add_contexts(model, DENSE_FOR_HEADS, DENSE_BYTE_CONTEXTS);
    else
        choose_keyed_forms(part, model);
}
