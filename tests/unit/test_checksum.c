/* Each hazard is also put to a weaker sum, to show that the test can fail. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "host/util/bytes.h"
#include "lib/image/checksum.h"
#include "lib/image/format.h"

#include <cmocka.h>

enum { SECTOR = 512, PAGE = 4096, SAMPLE_SIZE = 8 * PAGE };

typedef struct checksum sum_function(const void *data, uint32_t size);

static struct checksum ours(const void *data, uint32_t size)
{
    return checksum_of(data, size, 0);
}

/* docs/checksum.md, word for word. */
static struct checksum as_documented(const void *data, uint32_t size)
{
    uint64_t sum = 0;
    uint64_t weighted = 0;
    uint32_t parity = 0;

    for (uint32_t at = 0; at < size; at += 4) {
        uint32_t word = 0;

        memcpy(&word, (const uint8_t *)data + at, size - at < 4 ? size - at : 4);
        sum += word;
        parity = (parity >> 1 | parity << 31) ^ word;
        if (at + 4 <= size && (at + 4) % 128 == 0)
            weighted += sum;
    }
    weighted += sum;
    return (struct checksum){
        {(uint32_t)sum + size, parity, (uint32_t)weighted, (uint32_t)(weighted >> 32)}};
}

static struct checksum keep_words(struct checksum sum, unsigned mask)
{
    for (unsigned i = 0; i < 4; i++)
        sum.word[i] *= mask >> i & 1;
    return sum;
}

static struct checksum plain_sum(const void *data, uint32_t size)
{
    return keep_words(ours(data, size), 0x1);
}

static struct checksum only_parity(const void *data, uint32_t size)
{
    return keep_words(ours(data, size), 0x2);
}

static struct checksum without_parity(const void *data, uint32_t size)
{
    return keep_words(ours(data, size), 0xd);
}

static struct checksum without_top_word(const void *data, uint32_t size)
{
    return keep_words(ours(data, size), 0x7);
}

/* Random, but for one page of zeros and one of ones. */
static int make_sample(void **state)
{
    uint8_t *data = allocate(SAMPLE_SIZE, 1);
    unsigned short seed[3] = {1, 2, 3};

    for (size_t i = 0; i < SAMPLE_SIZE; i++)
        data[i] = (uint8_t)jrand48(seed);
    memset(data + (size_t)2 * PAGE, 0, PAGE);
    memset(data + (size_t)5 * PAGE, 0xff, PAGE);
    *state = data;
    return 0;
}

static int free_sample(void **state)
{
    free(*state);
    return 0;
}

static bool same(struct checksum a, struct checksum b)
{
    return checksum_equal(&a, &b);
}

static void flip(uint8_t *data, uint32_t bit)
{
    data[bit / 8] ^= (uint8_t)(1U << bit % 8);
}

/* Over every stride-th bit, and every pair of those. */
static unsigned missed_flips(sum_function *sum, uint8_t *data, uint32_t size, uint32_t stride)
{
    struct checksum clean = sum(data, size);
    unsigned missed = 0;

    for (uint32_t first = stride - 1; first < size * 8; first += stride) {
        flip(data, first);
        missed += same(clean, sum(data, size));
        for (uint32_t second = first + stride; second < size * 8; second += stride) {
            flip(data, second);
            missed += same(clean, sum(data, size));
            flip(data, second);
        }
        flip(data, first);
    }
    return missed;
}

static void one_or_two_flipped_bits(void **state)
{
    assert_int_equal(missed_flips(ours, *state, 139, 1), 0);
    assert_int_equal(missed_flips(ours, *state, 1024, 32), 0);
    assert_int_not_equal(missed_flips(plain_sum, *state, 1024, 32), 0);
    assert_int_not_equal(missed_flips(without_parity, *state, 1024, 32), 0);
    assert_int_not_equal(missed_flips(without_top_word, *state, 1024, 32), 0);
}

static void top_bit_moved_across_the_largest_image(void **state)
{
    uint32_t *words = allocate(MAX_IMAGE_SIZE, 1);

    (void)state;
    words[0] = 1U << 31;
    struct checksum before = ours(words, MAX_IMAGE_SIZE);
    words[0] = 0;
    words[MAX_IMAGE_SIZE / 8] = 1U << 31;
    struct checksum after = ours(words, MAX_IMAGE_SIZE);
    assert_false(same(before, after));
    assert_true(same(keep_words(before, 0x7), keep_words(after, 0x7)));
    free(words);
}

/* Fills `size` bytes, or as many as are left, at each sector boundary. */
static unsigned missed_erasures(sum_function *sum, const uint8_t *data, size_t size)
{
    struct checksum clean = sum(data, SAMPLE_SIZE);
    uint8_t *copy = allocate(SAMPLE_SIZE, 1);
    unsigned missed = 0;

    for (size_t at = 0; at < SAMPLE_SIZE; at += SECTOR) {
        for (int fill = 0; fill <= 0xff; fill += 0xff) {
            memcpy(copy, data, SAMPLE_SIZE);
            memset(copy + at, fill, size < SAMPLE_SIZE - at ? size : SAMPLE_SIZE - at);
            missed += memcmp(copy, data, SAMPLE_SIZE) != 0 && same(clean, sum(copy, SAMPLE_SIZE));
        }
    }
    free(copy);
    return missed;
}

static void erased_page(void **state)
{
    assert_int_equal(missed_erasures(ours, *state, PAGE), 0);
    assert_int_not_equal(missed_erasures(only_parity, *state, PAGE), 0);
}

static void cut(void **state)
{
    const uint8_t *zeros = (uint8_t *)*state + (size_t)2 * PAGE;

    assert_int_equal(missed_erasures(ours, *state, SAMPLE_SIZE), 0);
    for (uint32_t size = 0; size < 300; size++)
        assert_false(same(ours(zeros, size), ours(zeros, 300)));
}

/* The sum starts `skew` bytes into a sector, as a payload does in flash. */
static unsigned missed_swaps(sum_function *sum, const uint8_t *data, uint32_t skew)
{
    struct checksum clean = sum(data + skew, SAMPLE_SIZE - skew);
    uint8_t *copy = allocate(SAMPLE_SIZE, 1);
    unsigned missed = 0;

    for (size_t a = SECTOR; a < SAMPLE_SIZE; a += SECTOR) {
        for (size_t b = a + SECTOR; b < SAMPLE_SIZE; b += SECTOR) {
            memcpy(copy, data, SAMPLE_SIZE);
            memcpy(copy + a, data + b, SECTOR);
            memcpy(copy + b, data + a, SECTOR);
            missed += memcmp(data + a, data + b, SECTOR) != 0 &&
                      same(clean, sum(copy + skew, SAMPLE_SIZE - skew));
        }
    }
    free(copy);
    return missed;
}

static void swapped_sectors(void **state)
{
    assert_int_equal(missed_swaps(ours, *state, 0), 0);
    assert_int_equal(missed_swaps(ours, *state, 40), 0);
    assert_int_not_equal(missed_swaps(plain_sum, *state, 0), 0);
}

static void value_depends_on_how_the_pass_is_split(void **state)
{
    const uint8_t *data = *state;

    for (uint32_t size = 0; size < 700; size++) {
        uint32_t split = size * (size % 8) / 7 / 4 * 4;
        struct checksum_pass pass;

        checksum_start(&pass, data, split, 0);
        checksum_cover(&pass, data + split / 3);
        assert_true(pass.next >= data + split / 3);
        checksum_cover(&pass, data + SAMPLE_SIZE);
        checksum_continue(&pass, data + split, size - split);
        checksum_cover(&pass, data + split + 1);
        assert_true(same(checksum_finish(&pass), as_documented(data, size)));
        assert_true(same(ours(data, size), as_documented(data, size)));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_or_two_flipped_bits),
        cmocka_unit_test(top_bit_moved_across_the_largest_image),
        cmocka_unit_test(erased_page),
        cmocka_unit_test(cut),
        cmocka_unit_test(swapped_sectors),
        cmocka_unit_test(value_depends_on_how_the_pass_is_split),
    };

    return cmocka_run_group_tests(tests, make_sample, free_sample);
}
