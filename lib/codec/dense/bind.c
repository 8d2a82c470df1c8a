/* Points each head and mode at the stub's assembly for it, so that one jump tells them apart. */
#include <stddef.h>

#include "lib/codec/dense/decoder.h"
#include "lib/codec/dense/offsets.h"

#define ASSERT_EQUAL(a, b) _Static_assert((a) == (b), #b)
#define ASSERT_OFFSET(type, member, offset) ASSERT_EQUAL(offsetof(struct type, member), offset)

ASSERT_OFFSET(dense_reader, bits, 0);
ASSERT_OFFSET(dense_reader, count, 4);
ASSERT_OFFSET(dense_reader, in, 8);
ASSERT_OFFSET(dense_reader, state, 12);
ASSERT_OFFSET(dense_recipe, item, 0);
ASSERT_OFFSET(dense_recipe, pivot, RECIPE_PIVOT);
ASSERT_OFFSET(dense_recipe, tables, RECIPE_PIVOT + 4);
ASSERT_OFFSET(dense_recipe, shift, RECIPE_PIVOT + 16);
ASSERT_OFFSET(dense_recipe, widths, RECIPE_WIDTHS);
ASSERT_EQUAL(DENSE_ENTRY, 0);
ASSERT_EQUAL(DENSE_SYMBOL, ITEM_SYMBOL);
ASSERT_EQUAL(DENSE_NUMBER, ITEM_NUMBER);
ASSERT_EQUAL(DENSE_ESCAPE_INDEX, 0);

ASSERT_OFFSET(dense_model, queues, 0);
ASSERT_OFFSET(dense_model, byte_map, MODEL_BYTE_MAP);
ASSERT_OFFSET(dense_model, sites, MODEL_SITES);
ASSERT_OFFSET(dense_model, mode_code, MODEL_MODE_CODE);
ASSERT_OFFSET(dense_model, landmarks.anchors[0].bias, MODEL_ANCHORS);
ASSERT_OFFSET(dense_model, landmarks.anchors[0].relative_mask, MODEL_ANCHORS + 4);
ASSERT_OFFSET(dense_model, landmarks.list.count, MODEL_LANDMARK_COUNT);
ASSERT_OFFSET(dense_model, landmarks.list.values, MODEL_LANDMARKS);
ASSERT_OFFSET(dense_model, cursor.distance, MODEL_CURSOR);
ASSERT_OFFSET(dense_model, cursor.head, MODEL_CURSOR + 4);
ASSERT_OFFSET(dense_model, cursor.features, MODEL_CURSOR + 8);
ASSERT_OFFSET(dense_model, cursor.end, MODEL_CURSOR + 12);
ASSERT_OFFSET(dense_model, cursor.next, MODEL_CURSOR + 16);
ASSERT_OFFSET(dense_model, cursor.block_start, MODEL_BLOCK_START);
ASSERT_OFFSET(dense_model, cursor.part_start, MODEL_PART_START);
ASSERT_OFFSET(dense_model, next_mark, MODEL_NEXT_MARK);
ASSERT_OFFSET(dense_model, last_waiter, MODEL_LAST_WAITER);
ASSERT_OFFSET(dense_model, match_map, MODEL_MATCH_MAP);
ASSERT_OFFSET(dense_model, open_table, MODEL_OPEN_TABLE);
ASSERT_OFFSET(dense_model, heads, MODEL_HEADS);
ASSERT_OFFSET(dense_model, memory.family, MODEL_FAMILIES);
ASSERT_OFFSET(dense_model, memory.high_half, MODEL_HIGH_HALVES);
ASSERT_OFFSET(dense_model, marks[0].position, MODEL_MARKS);
ASSERT_OFFSET(dense_model, waiters, MODEL_WAITERS);
ASSERT_OFFSET(dense_model, form_of_key, MODEL_KEYS);

ASSERT_EQUAL(sizeof(struct dense_head), 1 << HEAD_SHIFT);
ASSERT_OFFSET(dense_head, entries, 0);
ASSERT_OFFSET(dense_head, bits, 4);
ASSERT_OFFSET(dense_head, code, 8);
ASSERT_OFFSET(dense_head, next, HEAD_NEXT);
ASSERT_EQUAL(sizeof(struct dense_site), 1 << HEAD_SHIFT);
ASSERT_OFFSET(dense_site, operands[0], SITE_OPERANDS);
ASSERT_OFFSET(dense_site, operands[1], SITE_COPIED_OPERANDS);
ASSERT_OFFSET(dense_site, copied, SITE_COPIED);
ASSERT_OFFSET(dense_site, late, SITE_LATE);
ASSERT_EQUAL(sizeof(struct dense_waiter), 1 << HEAD_SHIFT);
ASSERT_OFFSET(dense_waiter, next, 0);
ASSERT_OFFSET(dense_waiter, code, 4);
ASSERT_OFFSET(dense_waiter, word, 8);
ASSERT_OFFSET(dense_waiter, end, 12);
ASSERT_EQUAL(sizeof(struct dense_mark), 1 << MARK_SHIFT);
ASSERT_OFFSET(dense_mark, caller, MARK_CALLER);
ASSERT_EQUAL(sizeof(struct dense_anchor), 1 << ANCHOR_SHIFT);

ASSERT_EQUAL(sizeof(struct dense_family_memory), FAMILY_SIZE);
ASSERT_OFFSET(dense_family_memory, recent, 0);
ASSERT_OFFSET(dense_family_memory, popular.count, FAMILY_POPULAR_COUNT);
ASSERT_OFFSET(dense_family_memory, popular.values, FAMILY_POPULAR);
ASSERT_OFFSET(dense_family_memory, landmark, FAMILY_LANDMARK);
ASSERT_OFFSET(dense_family_memory, local, FAMILY_LOCAL);
ASSERT_OFFSET(dense_family_memory, base, FAMILY_BASE);
ASSERT_OFFSET(dense_family_memory, latest, FAMILY_LATEST);
ASSERT_OFFSET(dense_family_memory, top_table, FAMILY_TOP_TABLE);
ASSERT_EQUAL(DENSE_BRANCHES, BRANCHES);
ASSERT_EQUAL(DENSE_CALLS, CALLS);
ASSERT_EQUAL(DENSE_LOADS, LOADS);
ASSERT_EQUAL(DENSE_ADDRESSES, ADDRESSES);
ASSERT_EQUAL(DENSE_HIGH_HALVES, HIGH_HALVES);

/*
 * The assembly's lists of its code. Each element is an offset from itself. Code that gains from
 * PLD has two ways in: the second starts with the PLD, and goes on into the first.
 */
typedef int16_t code_offset, two_ways_in[2];

extern const struct {
    two_ways_in literal;
    code_offset copied, late;
} dense_kind_code[DENSE_KINDS];
/* For Thumb and words; for near, far and repeated matches; for short and long ones. */
extern const two_ways_in dense_match_code[2][3][2];
extern const two_ways_in dense_mode_code[DENSE_MODES];

static const void *code_at(const code_offset *offset)
{
    return (const uint8_t *)offset + *offset;
}

/* Where the format has positions, the stub has addresses, which spares each branch a sum. */
static void rebase(struct dense_family_memory *family, uint32_t base)
{
    family->base = base;
    for (uint32_t i = 0; i < DENSE_RECENTS; i++)
        family->recent[i] = base;
    for (uint32_t i = 0; i < family->popular.count; i++)
        family->popular.values[i] += base;
}

void dense_bind(struct dense_model *model)
{
    bool way = model->cursor.features & FEATURE_PRELOAD;

    for (uint32_t number = 0; number < DENSE_FORMS; number++) {
        uint32_t kind = model->forms[number].kind;

        model->heads[number].code = code_at(&dense_kind_code[kind].literal[way]);
        if (number < DENSE_SITE_FORMS) {
            model->sites[number].copied = code_at(&dense_kind_code[kind].copied);
            model->sites[number].late = code_at(&dense_kind_code[kind].late);
        }
    }
    for (uint32_t i = 0; i < DENSE_HEADS - DENSE_FORMS; i++) {
        struct dense_head *head = &model->heads[DENSE_FORMS + i];

        head->code = code_at(&dense_match_code[model->unit - DENSE_UNIT_THUMB]
                                              [i / DENSE_SHORT_LENGTHS][!head->bits][way]);
    }
    for (uint32_t mode = 0; mode < DENSE_MODES; mode++)
        model->mode_code[mode] = code_at(&dense_mode_code[mode][way]);
    for (enum dense_family family = 0; family < DENSE_ADDRESSES; family++)
        rebase(&model->memory.family[family], (uint32_t)model->cursor.part_start);
}
