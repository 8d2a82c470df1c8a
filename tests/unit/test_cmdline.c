/* The command line is read as the kernel reads it, and rewriting it loses nothing. */
#include <stdlib.h>
#include <string.h>

#include "host/util/bytes.h"
#include "lib/params/cmdline.h"
#include "lib/params/text.h"
#include "tests/unit/dice.h"
#include "tests/unit/expect.h"

enum { BASE = 0x60000000 };

static const char *rewritten(struct cmdline cmdline, struct range initrd)
{
    static char buffer[CMDLINE_BUFFER_SIZE];

    cmdline_write(&cmdline, initrd, buffer);
    return buffer;
}

static struct cmdline_memory memory_of(const char *loader, const char *packed, const char *dropped)
{
    struct cmdline_memory memory;

    cmdline_read(&(struct cmdline){loader, packed, dropped, false}, BASE, &memory);
    return memory;
}

TEST(only_the_named_arguments_are_dropped)
{
    static const struct {
        struct cmdline cmdline;
        const char *expected;
    } cases[] = {
        {{"", "", "", false}, ""},
        {{" a\tb\n", "c", "", false}, "a b c"},
        {{"root=/dev/a rootwait root noroot=1 root=b", "", "root", false}, "rootwait noroot=1"},
        {{"root=a ro", "root=b", "root", false}, "ro root=b"},
        {{"a b=1 c", "", "b c", false}, "a"},
        {{"x=\"a root=b\" root=\"c d\" \"root=e f\" y", "", "root", false}, "x=\"a root=b\" y"},
        {{"\"quiet\" log-buf-len=1 a", "", "quiet log_buf_len", false}, "a"},
        {{"a root=1 b -- c", "d", "root c", true}, "root=1 d -- c"},
        {{" a\tb ", "", "", false}, " a\tb "},
        /* What follows "--" is for init, so the packed arguments must come before it. */
        {{"a -- single", "b", "", false}, "a b -- single"},
        {{"a -- x -- y", "b -- z", "", false}, "a b -- x -- y z"},
        {{"a --b __", "c", "", false}, "a --b __ c"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(rewritten(cases[i].cmdline, range_at(0, 0)), cases[i].expected);
}

TEST(initrd_is_found_where_the_kernel_finds_it)
{
    assert_range(memory_of("initrd=0x61000000,4M", "", "").initrd, 0x61000000, 0x61400000);
    assert_range(memory_of("initrdmem=1G,010", "", "").initrd, 1 << 30, (1 << 30) + 8);
    assert_range(memory_of("\"initrd=16,1k\"", "", "").initrd, 16, 1040);
    assert_range(memory_of("initrd=\"16,1k\"", "", "").initrd, 16, 1040);
    assert_range(memory_of("initrd=1,1 initrd=2,2", "initrd=3,3 initrd=/file", "").initrd, 3, 6);
    assert_true(range_is_empty(memory_of("initrd=16 xinitrd=1,1 -- initrd=1,1", "", "").initrd));
    assert_true(range_is_empty(memory_of("x=\"a initrd=1,1\" initrd", "", "").initrd));
    assert_true(range_is_empty(memory_of("initrd=1,1", "", "initrd").initrd));
}

TEST(banks_and_vmalloc_are_read)
{
    struct cmdline_memory memory =
        memory_of("mem=64M memmap=1M", "mem=1m@0X80000000 vmalloc=400M", "");

    assert_int_equal(memory.banks.count, 2);
    assert_range(memory.banks.ranges[0], BASE, BASE + 64 * MIB);
    assert_range(memory.banks.ranges[1], 0x80000000, 0x80100000);
    assert_int_equal(memory.vmalloc_size, 400 * MIB);
    assert_range(memory_of("mem=8G", "", "").banks.ranges[0], BASE, ADDRESS_LIMIT);
    assert_int_equal(memory_of("mem=1G@0x100000000", "", "").banks.count, 0);
}

TEST(moved_initrd_is_named_once)
{
    struct cmdline cmdline = {"a initrd=1,2 b initrdmem=3,4", "initrd=/file -- initrd=5,6", "",
                              false};

    assert_string_equal(rewritten(cmdline, range_at(0x61000000, 0xabc)),
                        "a initrd=0x61000000,0x00000abc b initrd=/file -- initrd=5,6");
}

TEST(overlong_line_is_cut_between_arguments)
{
    struct bytes line = {0};

    while (line.size < 2 * CMDLINE_BUFFER_SIZE)
        bytes_print(&line, "argument=value ");

    size_t length =
        strlen(rewritten((struct cmdline){bytes_text(line), "", "", false}, range_at(0, 0)));

    assert_in_range(length, CMDLINE_BUFFER_SIZE - 16, CMDLINE_BUFFER_SIZE - 1);
    assert_int_equal(line.data[length], ' ');
    bytes_free(&line);
}

/* Exactly as long as it is, so that the sanitizer sees a read past its end. */
static char *random_line(uint64_t *dice)
{
    static const char *const pieces[] = {" ",   " ",    "\"", "=",  "--", "a", "root", "initrd=",
                                         "1,2", "mem=", "@",  "0x", "9",  "M", ",",    "\t"};
    struct bytes line = {0};

    for (uint32_t count = dice_below(dice, 12); count > 0; count--)
        bytes_print(&line, "%s", pieces[dice_below(dice, COUNT_OF(pieces))]);

    char *text = strdup(bytes_text(line));

    bytes_free(&line);
    return text;
}

/* The planner leaves only this much room in the params. */
TEST(no_line_outgrows_its_bound)
{
    uint64_t dice = 1;

    for (int i = 0; i < 50000; i++) {
        char *loader = random_line(&dice), *packed = random_line(&dice);
        struct cmdline cmdline = {loader, packed, i % 2 ? "root a" : "", i % 4 == 1};
        uint32_t bound = cmdline_size_bound(&cmdline);

        memory_of(loader, packed, cmdline.names);
        assert_true(strlen(rewritten(cmdline, range_at(0, 0))) <= bound);
        assert_true(strlen(rewritten(cmdline, range_at(1, 1))) <= bound + CMDLINE_INITRD_GROWTH);
        free(loader);
        free(packed);
    }
}

TEST(loaders_arguments_make_way_for_the_packed_ones)
{
    for (int length = 990; length < 1030; length++) {
        struct bytes loader = {0};

        bytes_print(&loader, "%0*d a=1 -- b", length, 0);

        const char *line =
            rewritten((struct cmdline){bytes_text(loader), "packed", "", false}, range_at(0, 0));

        assert_true(strlen(line) < 1024 && strstr(line, "packed"));
        assert_true(!strstr(line, " b") || strstr(line, "packed -- b"));
        assert_int_equal(line[0] == '0', length <= 1016);
        bytes_free(&loader);
    }
}

TEST(sizes_are_read_as_strtoull_reads_them)
{
    static const char *const numbers[] = {"0",   "7,",         "0777",       "089",         "0xaF@",
                                          "0X0", "4294967295", "4294967296", "0x100000000", ""};

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end;
        unsigned long long expected = strtoull(numbers[i], &end, 0);
        uint32_t value;

        assert_ptr_equal(text_parse_size(numbers[i], &value), end);
        assert_int_equal(value, expected > UINT32_MAX ? UINT32_MAX : expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_named_arguments_are_dropped),
        cmocka_unit_test(initrd_is_found_where_the_kernel_finds_it),
        cmocka_unit_test(banks_and_vmalloc_are_read),
        cmocka_unit_test(moved_initrd_is_named_once),
        cmocka_unit_test(overlong_line_is_cut_between_arguments),
        cmocka_unit_test(no_line_outgrows_its_bound),
        cmocka_unit_test(loaders_arguments_make_way_for_the_packed_ones),
        cmocka_unit_test(sizes_are_read_as_strtoull_reads_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
