#include "lib/image/checksum.h"

#include <stddef.h>
#include <string.h>

#include "lib/cpu_features.h"

enum { WORD_SIZE = 4, ROW_SIZE = CHECKSUM_ROW_SIZE };

static inline void add_word(struct checksum_state *state, uint32_t word)
{
    state->sum += word;
    state->parity = (state->parity >> 1 | state->parity << 31) ^ word;
}

#ifdef PIGGY_STUB
_Static_assert(offsetof(struct checksum_state, sum) == 0 &&
                   offsetof(struct checksum_state, sum_of_sums) == CHECKSUM_SUM_OF_SUMS &&
                   offsetof(struct checksum_state, parity) == CHECKSUM_PARITY,
               "the assembly misplaces a field");

void checksum_rows_arm(struct checksum_state *state, const uint8_t *rows, uint32_t count,
                       uint32_t features);
void checksum_rows_neon(struct checksum_state *state, const uint8_t *rows, uint32_t count);

static void add_rows(struct checksum_pass *pass, const uint8_t *rows, uint32_t count)
{
    if (pass->features & FEATURE_NEON)
        checksum_rows_neon(&pass->state, rows, count);
    else
        checksum_rows_arm(&pass->state, rows, count, pass->features);
}
#else
static void add_rows(struct checksum_pass *pass, const uint8_t *rows, uint32_t count)
{
    struct checksum_state state = pass->state;

    for (; count > 0; count--, rows += ROW_SIZE) {
#pragma GCC unroll 32
        for (size_t i = 0; i < ROW_SIZE / WORD_SIZE; i++)
            add_word(&state, ((const uint32_t *)rows)[i]);
        state.sum_of_sums += state.sum;
    }
    pass->state = state;
}
#endif

/* Adds what the buffer holds of a row that it holds only in part. Returns that size. */
static uint32_t add_edge(struct checksum_pass *pass, uint32_t left)
{
    uint32_t rest_of_row = ROW_SIZE - pass->covered % ROW_SIZE;
    uint32_t size = left < rest_of_row ? left : rest_of_row;
    const uint32_t *word = (const uint32_t *)pass->next;
    /* In registers: the stub sums itself before the caches are on. */
    struct checksum_state state = pass->state;

    for (uint32_t count = size / WORD_SIZE; count > 0; count--)
        add_word(&state, *word++);
    if (size % WORD_SIZE) {
        uint32_t last = 0;

        memcpy(&last, word, size % WORD_SIZE);
        add_word(&state, last);
    }
    if (size == rest_of_row)
        state.sum_of_sums += state.sum;
    pass->state = state;
    return size;
}

void checksum_start(struct checksum_pass *pass, const void *data, uint32_t size, uint32_t features)
{
    *pass = (struct checksum_pass){
        .next = data, .end = (const uint8_t *)data + size, .features = features};
}

void checksum_cover(struct checksum_pass *pass, const uint8_t *limit)
{
    if (limit > pass->end)
        limit = pass->end;
    while (pass->next < limit) {
        uint32_t left = (uint32_t)(pass->end - pass->next);
        uint32_t size = (uint32_t)(limit - pass->next) + ROW_SIZE - 1;

        size = (size < left ? size : left) / ROW_SIZE * ROW_SIZE;
        if (size > 0 && pass->covered % ROW_SIZE == 0)
            add_rows(pass, pass->next, size / ROW_SIZE);
        else
            size = add_edge(pass, left);
        pass->next += size;
        pass->covered += size;
    }
}

void checksum_continue(struct checksum_pass *pass, const void *data, uint32_t size)
{
    checksum_cover(pass, pass->end);
    pass->next = data;
    pass->end = pass->next + size;
}

struct checksum checksum_finish(struct checksum_pass *pass)
{
    checksum_cover(pass, pass->end);

    uint64_t weighted = pass->state.sum_of_sums + pass->state.sum;
    return (struct checksum){{(uint32_t)pass->state.sum + pass->covered, pass->state.parity,
                              (uint32_t)weighted, (uint32_t)(weighted >> 32)}};
}

struct checksum checksum_of(const void *data, uint32_t size, uint32_t features)
{
    struct checksum_pass pass;

    checksum_start(&pass, data, size, features);
    return checksum_finish(&pass);
}

bool checksum_equal(const struct checksum *a, const struct checksum *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

bool checksum_matches(const void *data, uint32_t size, const struct checksum *expected)
{
    struct checksum sum = checksum_of(data, size, 0);

    return checksum_equal(&sum, expected);
}
