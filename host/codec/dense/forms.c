/* Gives the commonest patterns among a model's units a form each. */
#include <stdlib.h>
#include <string.h>

#include "host/codec/dense/patterns.h"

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
    return (a->example > b->example) - (a->example < b->example);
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
    field->shift = form->field_count ? 0 : (uint8_t)__builtin_ctz(mask);
    field->width = (uint8_t)bit_length(mask >> field->shift);
    field->context = add_contexts(model, STREAM_FIRST_FIELDS + form->field_count++, 1);
}

static struct form *begin_form(struct model *model, uint32_t number, uint32_t bits, uint32_t size,
                               enum dense_role role)
{
    uint16_t context = add_contexts(model, STREAM_HEADS, 2);

    model->forms[number] = (struct form){
        .bits = bits,
        .kind = {.unit = (uint8_t)model->units->kind, .size = (uint8_t)size, .role = (uint8_t)role},
        .after_literal = context,
        .after_match = (uint16_t)(context + 1),
    };
    return &model->forms[number];
}

static void make_form(struct model *model, const struct candidate *candidate)
{
    const struct pattern *pattern = candidate->pattern;
    uint32_t open = ~(pattern->form_mask | dense_operand_mask(pattern->operand));
    enum dense_role role = candidate->form == GENERAL_WIDE ? DENSE_OPEN
                           : pattern->ends_flow            ? DENSE_ENDING
                                                           : DENSE_PLAIN;
    /* A shape has these bits for its operand, so that units of two forms never have the same. */
    uint32_t bits = candidate->bits | (candidate->example & dense_operand_mask(pattern->operand));
    struct form *form = begin_form(model, candidate->form, bits, candidate->size, role);

    if (candidate->size == 2) {
        add_field(model, form, open & 0xffff0000);
    } else {
        add_field(model, form, pattern->first_field_mask);
        add_field(model, form, open & ~pattern->first_field_mask & ((1 << DENSE_FIELDS_BITS) - 1));
    }
    form->kind.operand = pattern->operand;
    if (pattern->operand)
        form->operand_context =
            add_contexts(model, STREAM_OPERANDS + dense_family_of(pattern->operand), 2);
}

/* The lowest number that is not in use, or DENSE_FORMS. */
static uint32_t free_form(const struct model *model)
{
    uint32_t number = 0;

    while (number < DENSE_FORMS && model->forms[number].kind.size)
        number++;
    return number;
}

static void make_patch_forms(struct model *model)
{
    for (const struct patch *patch = dense_patches(model->region); patch->size; patch++) {
        uint32_t number = free_form(model);
        struct form *form = begin_form(model, number, 0, patch->size, DENSE_PATCH);
        /* A field has at most 16 bits. */
        uint32_t low = patch->mask >> __builtin_ctz(patch->mask) >> 16 ? patch->mask & 0xfff : 0;

        add_field(model, form, patch->mask & ~low);
        add_field(model, form, low);
        model->patch_bits |= patch->mask;
        model->patch_forms[model->patch_count++] = (uint8_t)number;
    }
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
        if (model->region == REGION_THUMB && model->tuning.has_few_sites)
            key->pattern = dense_plain_thumb_pattern(key->pattern);
        key->bits = word & key->pattern->form_mask;
        key->size = dense_unit_size(units->kind, word);
        key->example = word;
    }
}

/* Numbers the candidates, commonest first. Those that find no number get a general form. */
static void make_forms(struct model *model, struct candidate *list, uint32_t count)
{
    uint32_t next_site = 0;
    uint32_t next_plain = GENERAL_NARROW;
    uint32_t left = DENSE_FORMS - GENERAL_FORMS - MAX_PATCH_FORMS;

    make_form(model,
              &(struct candidate){dense_general_pattern(4), .size = 4, .form = GENERAL_WIDE});
    if (model->units->kind == DENSE_UNIT_THUMB)
        make_form(model,
                  &(struct candidate){dense_general_pattern(2), .size = 2, .form = next_plain++});
    qsort(list, count, sizeof *list, commonest_first);
    for (struct candidate *candidate = list; candidate < list + count; candidate++) {
        bool is_site = candidate->pattern->ends_flow || candidate->pattern->operand;
        bool has_number = is_site ? next_site < DENSE_SITE_FORMS : next_plain < DENSE_FORMS;

        if (candidate->count >= model->tuning.least_keyed && has_number && left) {
            candidate->form = is_site ? next_site++ : next_plain++;
            left--;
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
    uint8_t *head_of = allocate(1 << SHAPE_BITS, 1);                    /* plus one */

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
    for (uint32_t head;
         next->count >= model->tuning.least_whole && (head = free_form(model)) < DENSE_FORMS;
         next++) {
        uint32_t shape = units->shape[next->value];
        struct form *form =
            begin_form(model, head, shape, dense_unit_size(units->kind, shape), DENSE_PLAIN);

        head_of[hash_of_word(form->bits, SHAPE_BITS)] = (uint8_t)(head + 1);
    }
    for (uint32_t i = 0; i < units->count; i++) {
        uint8_t head = head_of[hash_of_word(units->shape[i], SHAPE_BITS)];

        if (head-- && model->forms[head].bits == units->shape[i] &&
            units->form[i] >= DENSE_SITE_FORMS)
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
    make_patch_forms(model);
    make_whole_forms(model);
    free(list);
    free(keys);
}

void dense_choose_forms(const struct part *part, struct model *model)
{
    add_contexts(model, STREAM_NEAR, DENSE_SHORT_LENGTHS);
    add_contexts(model, STREAM_LENGTHS, 1);
    add_contexts(model, STREAM_FAR, 1);
    if (model->units->kind == DENSE_UNIT_BYTE) {
        add_contexts(model, STREAM_HEADS, DENSE_BYTE_CONTEXTS);
    } else {
        add_contexts(model, STREAM_TOPS, TOP_CONTEXTS);
        choose_keyed_forms(part, model);
    }
}
