/* Finds the 1 MiB pages of addresses whose words are better coded as operands than as fields. */
#include <stdlib.h>

#include "host/codec/dense/patterns.h"

enum { SEEN_BITS = 16, NEAR = 4096, LOOK_BACK = 12, MIN_EVIDENCE = 32 };

struct page {
    uint32_t words, pointer_like;
};

/* In code, a word is no instruction if a load takes it from a literal pool. */
static void survey_code(const struct part *part, const struct units *units, struct page *pages)
{
    for (uint32_t i = 0; i < units->count; i++) {
        uint32_t word = units->shape[i];
        uint32_t target = dense_operand_value(DENSE_ARM_LOAD, word, units->position[i]) & ~3U;

        pages[word >> PAGE_SHIFT].words++;
        if (dense_pattern(REGION_ARM, word)->operand == DENSE_ARM_LOAD && target < part->size)
            pages[dense_load(DENSE_UNIT_WORD, part->data + target) >> PAGE_SHIFT].pointer_like++;
    }
}

/* In data, a pointer that is new tends to be close to a word shortly before it. */
static void survey_data(const struct units *units, struct page *pages)
{
    uint32_t *seen = allocate(1 << SEEN_BITS, sizeof *seen);

    for (uint32_t i = 0; i < units->count; i++) {
        uint32_t word = units->shape[i];
        uint32_t *slot = &seen[hash_of_word(word, SEEN_BITS)];
        bool is_near = false;

        if (*slot == word || !(word >> 16))
            continue;
        for (uint32_t back = 1; back <= LOOK_BACK && back <= i; back++)
            is_near |= word - units->shape[i - back] + NEAR < 2 * NEAR;
        pages[word >> PAGE_SHIFT].words++;
        pages[word >> PAGE_SHIFT].pointer_like += is_near;
        *slot = word;
    }
    free(seen);
}

void dense_find_pointer_pages(const struct part *part, const struct model *model, bool *is_pointer)
{
    struct page *pages = allocate(PAGES, sizeof *pages);

    if (model->region == REGION_ARM)
        survey_code(part, model->units, pages);
    else
        survey_data(model->units, pages);
    for (uint32_t i = 0; i < PAGES; i++)
        is_pointer[i] =
            pages[i].words >= MIN_EVIDENCE && pages[i].pointer_like > pages[i].words / 4;
    free(pages);
}
