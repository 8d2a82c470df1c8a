/* Points each form at the stub's assembly for it, so that one jump tells all kinds apart. */
#include <stddef.h>

#include "lib/codec/dense/decoder.h"
#include "lib/codec/dense/offsets.h"

#ifdef PIGGY_STUB

#define ASSERT_OFFSET(type, member, offset)                                                        \
    _Static_assert(offsetof(struct type, member) == (offset), #member)

_Static_assert(sizeof(struct dense_form) == 1 << FORM_SHIFT, "form");
_Static_assert(sizeof(struct dense_site_form) == 1 << FORM_SHIFT, "site form");
ASSERT_OFFSET(dense_form, register_rotation, FORM_FACTS);
ASSERT_OFFSET(dense_form, field_maps[1], FORM_SECOND_MAP);
ASSERT_OFFSET(dense_form, head_map, FORM_HEAD_MAP);
ASSERT_OFFSET(dense_unit_model, head_maps_after_match, HEAD_MAPS_AFTER_MATCH);
ASSERT_OFFSET(dense_unit_model, site_forms, SITE_FORMS);
ASSERT_OFFSET(dense_site_form, size, SITE_SIZE);
ASSERT_OFFSET(dense_site_form, family, SITE_FAMILY);
ASSERT_OFFSET(dense_site_form, entry_code, SITE_ENTRY_CODE);
ASSERT_OFFSET(dense_site_form, copy_code, SITE_COPY_CODE);
ASSERT_OFFSET(dense_site_form, patch_code, SITE_PATCH_CODE);
ASSERT_OFFSET(dense_site_form, unit, SITE_UNIT);
ASSERT_OFFSET(dense_site_form, maps[0], SITE_MAP);
ASSERT_OFFSET(dense_site_form, maps[1], SITE_HIDDEN_MAP);
ASSERT_OFFSET(dense_model, form_of_key, MODEL_KEYS);
ASSERT_OFFSET(dense_model, memory, MODEL_MEMORY);
ASSERT_OFFSET(dense_model, unit, MODEL_UNIT);
ASSERT_OFFSET(dense_model, match_map, MODEL_MATCH_MAP);
ASSERT_OFFSET(dense_block, model, BLOCK_MODEL);
ASSERT_OFFSET(dense_block, part_start, BLOCK_PART_START);
ASSERT_OFFSET(dense_block, distance, BLOCK_DISTANCE);
ASSERT_OFFSET(dense_block, next_site, BLOCK_NEXT_SITE);
ASSERT_OFFSET(dense_block, marks, BLOCK_MARKS);
ASSERT_OFFSET(dense_block, marks_passed, BLOCK_MARKS_PASSED);
ASSERT_OFFSET(dense_memory, high_half, MEMORY_HIGH_HALVES);
ASSERT_OFFSET(dense_family_memory, popular.count, FAMILY_POPULAR_COUNT);
ASSERT_OFFSET(dense_family_memory, popular.values, FAMILY_POPULAR);
ASSERT_OFFSET(dense_family_memory, landmark, FAMILY_LANDMARK);
ASSERT_OFFSET(dense_family_memory, local, FAMILY_LOCAL);
ASSERT_OFFSET(dense_memory, landmarks, MEMORY_LANDMARKS);
ASSERT_OFFSET(dense_landmarks, list.count, LANDMARKS_COUNT);
ASSERT_OFFSET(dense_landmarks, list.values, LANDMARKS_VALUES);
ASSERT_OFFSET(dense_family_memory, latest, FAMILY_LATEST);

/* Each entry is an offset from itself, or 0 for code that is not needed. */
extern const struct {
    struct token_code {
        int16_t match[2][2];   /* by whether it repeats, and whether it is long */
        int16_t literal[3][2]; /* by its fields, and whether it is a site */
    } wide[2];
    int16_t narrow[2][2];
} dense_token_code;

extern const struct operand_code {
    int16_t entry, copy, patch;
} dense_operand_code[DENSE_OPERAND_KINDS + 1];

static const void *code_at(const int16_t *offset)
{
    return (const uint8_t *)offset + *offset;
}

/* A table of 0 sends the loop to the entry code, which finds the true one in the hidden map. */
static void bind_site_form(struct dense_site_form *form)
{
    const struct operand_code *code = &dense_operand_code[form->operand];
    struct dense_site_form *copied = form + TAG_COPIED;

    form->entry_code = code_at(&code->entry);
    form->copy_code = code_at(&code->copy);
    form->patch_code = code_at(&code->patch);
    *copied = *form;
    for (uint32_t mode = 0; form->operand && mode < DENSE_MODES; mode++) {
        form->maps[1][mode] = form->maps[0][mode];
        copied->maps[0][mode] = copied->maps[1][mode];
        if (code->entry)
            form->maps[0][mode] = copied->maps[0][mode] = 0;
    }
}

void dense_bind(const struct dense_model *model)
{
    struct dense_unit_model *units = model->origin;
    const struct token_code *wide = &dense_token_code.wide[model->unit - DENSE_UNIT_THUMB];

    for (uint32_t head = 0; head < DENSE_FORMS; head++) {
        struct dense_form *form = &units->forms[head];
        const int16_t(*code)[2] = form->size == 2 ? dense_token_code.narrow : wide->literal;
        uint32_t trace = dense_trace(form->register_rotation, form->register_mask, form->bits);

        form->fixed_trace = trace & 15;
        form->next = form->field_count ? (uintptr_t)form->field_maps[0] : form->head_map[trace];
        form->code = code_at(&code[form->field_count][head < DENSE_SITE_FORMS]);
    }
    for (uint32_t head = DENSE_FORMS; head < 256; head++) {
        struct dense_form *form = &units->forms[head];

        form->bits = head % DENSE_SHORT_LENGTHS;
        form->next = model->match_map[form->bits];
        form->code = code_at(&wide->match[head >= DENSE_HEAD_REPEAT][!form->bits]);
    }
    units->site_forms[DENSE_SITE_FORMS].operand = DENSE_OPERAND_KINDS; /* ends the loop */
    for (uint32_t head = 0; head <= DENSE_SITE_FORMS; head++)
        bind_site_form(&units->site_forms[head]);
}

#endif
