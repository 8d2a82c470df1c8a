/* ATAG lists: a broken one ends where it breaks, and an edit changes only what it was asked to. */
#include <stdlib.h>
#include <string.h>

#include "lib/params/atags.h"
#include "tests/unit/dice.h"
#include "tests/unit/expect.h"
#include "tests/unit/tags.h"

static const uint32_t full_list[] = {
    TAG_CORE,     TAG_MEM(0x1000, 0x2000), TAG_CMDLINE_AB,           TAG_MEM(0x9000, 0),
    TAG_REVISION, TAG_MEM(0x4000, 0x100),  TAG_INITRD(0x1800, 0x33), TAG_SERIAL(7, 8),
    TAG_END};

TEST(every_fact_is_read)
{
    struct facts facts = {0};

    assert_int_equal(atags_size(full_list, UINT32_MAX), sizeof full_list);
    atags_read(full_list, &facts);
    assert_string_equal(facts.cmdline, "a b");
    assert_int_equal(facts.banks.count, 2);
    assert_range(facts.banks.ranges[0], 0x1000, 0x3000);
    assert_range(facts.banks.ranges[1], 0x4000, 0x4100);
    assert_range(facts.initrd, 0x1800, 0x1833);
    assert_true(facts.has_serial && facts.serial_high == 7 && facts.serial_low == 8);
}

TEST(list_ends_where_it_breaks)
{
    static const uint32_t others[][8] = {{TAG_MEM(0, 1), TAG_END}, {3, 0x54410001, 0, TAG_END}};
    static const uint32_t broken[][8] = {{TAG_EMPTY_CORE, 0x40000000, 0x54410002},
                                         {TAG_EMPTY_CORE, UINT32_MAX, 0x54410002}};

    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(atags_size(others[i], UINT32_MAX), 0);
        assert_int_equal(atags_size(broken[i], UINT32_MAX), 16);
    }
    for (uint32_t limit = 0; limit < sizeof full_list; limit++)
        assert_int_equal(atags_size(full_list, limit), 0);
    assert_int_equal(atags_size((const uint32_t[]){TAG_EMPTY_CORE, TAG_END}, 16), 16);
}

TEST(edit_keeps_what_it_does_not_know)
{
    static const uint32_t expected[] = {TAG_CORE,
                                        TAG_REVISION,
                                        TAG_INITRD(0x7000, 0x33),
                                        TAG_SERIAL(7, 8),
                                        4,
                                        0x54410009,
                                        0x7a797877,
                                        0,
                                        TAG_END};
    uint32_t list[COUNT_OF(full_list)];

    memcpy(list, full_list, sizeof list);
    atags_edit(list, &(struct edits){0});
    assert_memory_equal(list, full_list, sizeof list);
    atags_edit(list, &(struct edits){.cmdline = "wxyz",
                                     .drop_banks = true,
                                     .old_initrd = range_at(0x1800, 0x33),
                                     .initrd = range_at(0x7000, 0x33)});
    list[COUNT_OF(expected) - 3] &= 0xff; /* padding follows the NUL */
    assert_memory_equal(list, expected, sizeof expected);
}

TEST(list_made_from_nothing_fits_its_room)
{
    for (const char *cmdline = "12345"; *cmdline; cmdline++) {
        uint32_t room = ATAGS_GROWTH + (uint32_t)strlen(cmdline);
        void *list = malloc(room);
        struct facts facts = {0};

        atags_create(list, 0x40000000);
        atags_edit(list, &(struct edits){.cmdline = cmdline});
        assert_true(atags_size(list, room));
        atags_read(list, &facts);
        assert_string_equal(facts.cmdline, cmdline);
        assert_range(facts.banks.ranges[0], 0x40000000, 0x40000000 + 16 * MIB);
        free(list);
    }
}

/* The sanitizer is the judge. */
TEST(damaged_list_that_is_accepted_is_safe_to_read_and_edit)
{
    uint64_t dice = 1;
    unsigned accepted = 0;

    for (int i = 0; i < 50000; i++) {
        uint32_t *list = memcpy(malloc(sizeof full_list), full_list, sizeof full_list);
        struct facts facts = {0};

        for (int hits = 0; hits < 2; hits++)
            list[dice_below(&dice, COUNT_OF(full_list))] =
                i % 2 ? dice_below(&dice, 12) : full_list[dice_below(&dice, COUNT_OF(full_list))];

        uint32_t size = atags_size(list, sizeof full_list);

        if (size) {
            list = realloc(list, size + ATAGS_GROWTH + 3);
            atags_read(list, &facts);
            assert_true(!facts.cmdline || strlen(facts.cmdline) < size);
            atags_edit(list, &(struct edits){.cmdline = "abc"});
            assert_true(atags_size(list, size + ATAGS_GROWTH + 3));
            accepted++;
        }
        free(list);
    }
    assert_in_range(accepted, 5000, 45000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fact_is_read),
        cmocka_unit_test(list_ends_where_it_breaks),
        cmocka_unit_test(edit_keeps_what_it_does_not_know),
        cmocka_unit_test(list_made_from_nothing_fits_its_room),
        cmocka_unit_test(damaged_list_that_is_accepted_is_safe_to_read_and_edit),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
