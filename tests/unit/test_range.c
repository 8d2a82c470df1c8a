/* Range sets against a bitmap, and arithmetic at the top of the address space. */
#include <string.h>

#include "lib/plan/range.h"
#include "tests/unit/dice.h"
#include "tests/unit/expect.h"

enum { SMALL = 2 * RANGE_SET_CAPACITY, LARGE = 400 };

static struct range random_range(uint64_t *dice, uint32_t universe)
{
    uint32_t start = dice_below(dice, universe), end = start + dice_below(dice, 9);

    return (struct range){start, end < universe ? end : universe};
}

static struct range lowest_fit(const bool *bits, struct range bounds, uint32_t size, uint32_t unit)
{
    for (uint32_t start = 0; start + size <= bounds.end; start += unit) {
        if (start >= bounds.start && !memchr(bits + start, false, size))
            return (struct range){start, start + size};
    }
    return (struct range){0, 0};
}

static void change(struct range_set *set, bool *bits, uint64_t *dice, uint32_t universe)
{
    struct range range = random_range(dice, universe);
    bool adds = dice_one_in(dice, 2);

    (adds ? range_set_add : range_set_remove)(set, range);
    memset(bits + range.start, adds, range_size(range));
}

TEST(set_that_cannot_fill_up_is_exact)
{
    struct range_set set = {0};
    bool bits[SMALL] = {false};
    uint64_t dice = 1;

    for (int step = 0; step < 50000; step++) {
        struct range probe = random_range(&dice, SMALL);
        uint32_t size = 1 + dice_below(&dice, 4), unit = 1U << dice_below(&dice, 3);

        change(&set, bits, &dice, SMALL);
        if (!range_is_empty(probe))
            assert_int_equal(range_set_contains(&set, probe),
                             !memchr(bits + probe.start, false, range_size(probe)));
        if (dice_one_in(&dice, 4)) {
            struct range expected = lowest_fit(bits, probe, size, unit);

            assert_range(range_set_take(&set, probe, size, unit), expected.start, expected.end);
            memset(bits + expected.start, false, range_size(expected));
        }
        for (uint32_t addr = 0; addr < SMALL; addr++)
            assert_int_equal(!range_is_empty(range_set_find(&set, addr)), bits[addr]);
    }
}

TEST(full_set_forgets_but_never_invents)
{
    struct range_set set = {0};
    bool bits[LARGE] = {false}, was_full = false;
    uint64_t dice = 2;

    for (int step = 0; step < 20000; step++) {
        change(&set, bits, &dice, LARGE);
        was_full |= set.count == RANGE_SET_CAPACITY;
        for (const struct range *each = set.ranges; each < set.ranges + set.count; each++)
            assert_null(memchr(bits + each->start, false, range_size(*each)));
    }
    assert_true(was_full);
}

TEST(full_set_keeps_its_largest_ranges)
{
    struct range_set set = {0};

    for (uint32_t size = 1; size <= 2 * RANGE_SET_CAPACITY; size++)
        range_set_add(&set, range_at(size * 100, size));
    range_set_add(&set, range_at(0, 1));
    for (uint32_t size = 0; size <= 2 * RANGE_SET_CAPACITY; size++)
        assert_int_equal(range_set_find(&set, size * 100).end != 0, size > RANGE_SET_CAPACITY);
}

TEST(nothing_wraps_at_4_gib)
{
    struct range_set set = {0};
    struct range top = range_at(0xffe00000, 0x200000);

    assert_range(top, 0xffe00000, ADDRESS_LIMIT);
    assert_true(range_is_empty(range_at(UINT32_MAX, UINT32_MAX)));
    assert_range(range_rounded(range_at(0xfff00001, 1), MIB), 0xfff00000, ADDRESS_LIMIT);
    range_set_add(&set, range_at(0xfff00001, MIB));
    assert_true(range_is_empty(range_set_take(&set, top, 1, MIB)));
    assert_true(range_is_empty(range_set_take(&set, top, UINT32_MAX, 1)));
}

TEST(empty_and_adjacent_ranges_overlap_nothing)
{
    assert_false(range_overlaps(range_at(5, 0), range_at(0, 10)));
    assert_false(range_overlaps(range_at(0, 5), range_at(5, 5)));
    assert_true(range_overlaps(range_at(0, 6), range_at(5, 5)));
    assert_true(range_is_empty(range_rounded(range_at(5, 0), PAGE_BYTES)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(set_that_cannot_fill_up_is_exact),
        cmocka_unit_test(full_set_forgets_but_never_invents),
        cmocka_unit_test(full_set_keeps_its_largest_ranges),
        cmocka_unit_test(nothing_wraps_at_4_gib),
        cmocka_unit_test(empty_and_adjacent_ranges_overlap_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
