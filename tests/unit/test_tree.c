/* Checking, reading and editing device trees, against libfdt and dtc. */
#include <libfdt.h>

#include "host/util/bytes.h"
#include "tests/unit/dice.h"
#include "tests/unit/expect.h"
#include "tests/unit/trees.h"

enum { TREE_ADDR = 0x68000000 };

#define RICH_TREE                                                                                  \
    "/memreserve/ 0x61000000 0x2000;" ONE_CELL "model = \"m\"; empty;"                             \
    "aliases { serial0 = \"/bus/uart@0\"; };"                                                      \
    "chosen { bootargs = \"a b\"; stdout-path = \"serial0:9600\";"                                 \
    "    linux,initrd-start = <0x61000000>; linux,initrd-end = <0 0x61001234>; };"                 \
    "bus { " ONE_CELL " ranges = <0 0x10000000 0x1000>;"                                           \
    "    uart@0 { compatible = \"x\", \"ns16550a\"; reg = <0 8>; reg-shift = <2>; }; };"           \
    "reserved-memory { " ONE_CELL " ranges; a { reg = <0x63000000 0x1000>; no-map; }; };"          \
    "memory@60000000 { device_type = \"memory\"; reg = <0x60000000 0x4000000>; };"

static struct facts facts_of(const char *root)
{
    struct scanned_params tree = trees_compile(root, TREE_ADDR);
    struct facts facts = {0};

    tree_read(tree.params.data, &tree.index, &facts);
    free(tree.params.data);
    return facts;
}

static bool grow_and_edit(struct scanned_params *tree, const struct edits *edits)
{
    tree->params.range.end += tree->index.growth + (uint32_t)strlen(edits->cmdline);
    tree->params.data = realloc(tree->params.data, range_size(tree->params.range));
    return tree_edit(&tree->params, edits);
}

static struct edits largest_edits(void)
{
    static struct facts merged = {.has_serial = true};

    for (merged.banks.count = 0; merged.banks.count < RANGE_SET_CAPACITY;)
        range_set_append(&merged.banks, range_at(merged.banks.count * MIB, MIB));
    return (struct edits){
        .cmdline = "12345", .merged = &merged, .initrd = range_at(MIB, 1), .add_initrd = true};
}

static void mutate(uint8_t *tree, uint32_t size, uint64_t *dice)
{
    const uint32_t values[] = {0, 1, 2, 3, 4, 9, 16, 40, size - 4, size, 0x7ffffffc, UINT32_MAX};
    uint32_t word = dice_below(dice, dice_one_in(dice, 4) ? TREE_HEADER_SIZE / 4 : size / 4);
    fdt32_t *target = (fdt32_t *)tree + word;

    if (dice_one_in(dice, 3))
        tree[dice_below(dice, size)] ^= (uint8_t)(1 << dice_below(dice, 8));
    else if (dice_one_in(dice, 2))
        *target = cpu_to_fdt32(values[dice_below(dice, COUNT_OF(values))]);
    else
        *target = cpu_to_fdt32(fdt32_to_cpu(*target) + dice_below(dice, 17) - 8);
}

/* As the kernel does it, which passes over a property without a name. */
static bool libfdt_can_walk(const void *tree)
{
    int node = 0, depth = 0;

    if (fdt_check_header(tree) != 0 || fdt_num_mem_rsv(tree) < 0)
        return false;
    while (node >= 0 && depth >= 0)
        node = fdt_next_node(tree, node, &depth);
    /* Before 1.7 it lets a property's size be negative, and so steps over less than its header. */
    for (int at = 0, next = 0; at < node; at = next) {
        if (fdt_next_tag(tree, at, &next) == FDT_PROP &&
            (int32_t)fdt32_ld(fdt_offset_ptr(tree, at + 4, 4)) < 0)
            return false;
    }
    return node >= 0;
}

/* The sanitizer judges the reads. A tree that Linux can use must not be refused. */
TEST(damaged_tree_is_refused_or_else_safe_to_use)
{
    struct scanned_params whole = trees_compile(RICH_TREE, TREE_ADDR);
    uint32_t size = range_size(whole.params.range);
    const struct edits edits = largest_edits();
    uint64_t dice = 1;
    unsigned accepted = 0, stricter = 0;

    for (int i = 0; i < 60000; i++) {
        struct scanned_params tree = whole;
        void *data = tree.params.data = memcpy(malloc(size), whole.params.data, size);
        struct layout layout = {0};
        struct facts facts = {0};
        struct uart uart;

        for (int hits = i % 3; hits >= 0; hits--)
            mutate(data, size, &dice);
        tree.params.range = range_at(TREE_ADDR, tree_scan(data, size, &tree.index));
        if (!range_is_empty(tree.params.range)) {
            tree_read(data, &tree.index, &facts);
            tree_reserve(&tree.params, &tree.index, &layout);
            uart_of_tree(&uart, data);
            assert_true(grow_and_edit(&tree, &edits));
            assert_true(libfdt_can_walk(tree.params.data));
            accepted++;
        } else if (fdt_version(data) >= 16 && fdt_totalsize(data) <= size &&
                   (fdt_off_mem_rsvmap(data) | fdt_off_dt_struct(data)) % 4 == 0) {
            stricter += libfdt_can_walk(data);
        }
        free(tree.params.data);
    }
    assert_in_range(accepted, 6000, 54000);
    assert_int_equal(stricter, 0);
    free(whole.params.data);
}

/* As U-Boot leaves one. */
TEST(tree_with_nops_and_spare_room_is_accepted)
{
    struct scanned_params tree = trees_compile(RICH_TREE, TREE_ADDR);
    void *data = tree.params.data;

    assert_int_equal(fdt_open_into(data, data, 4099), 0);
    assert_int_equal(fdt_nop_node(data, fdt_path_offset(data, "/aliases")), 0);
    assert_int_equal(fdt_nop_property(data, 0, "model"), 0);
    assert_int_equal(tree_scan(data, 4098, &tree.index), 0);
    assert_int_equal(tree_scan(data, 4099, &tree.index), 4099);
    assert_int_equal(tree.index.chosen, fdt_path_offset(data, "/chosen"));
    assert_int_equal(tree.index.first_typed, fdt_path_offset(data, "/memory"));
    free(data);
}

TEST(banks_are_those_that_linux_uses)
{
    struct facts facts = facts_of(
        TWO_CELLS
        "a { device_type = \"memory\"; reg = <0 0x1000 0 0x1000  0 0x8000 0 0  1 0 0 0x1000>; };"
        "b { reg = <0 0x20000 0 0x1000>; linux,usable-memory = <0 0x30000 0 0x100>;"
        "    device_type = \"memory\"; };"
        "c { device_type = \"memory\"; reg = <0 0x40000 0 0x1000>; status = \"disabled\"; };"
        "d { device_type = \"memory\"; reg = <0 0x80000000 1 0>; status = \"okay\"; };"
        "e { device_type = \"memorx\"; reg = <0 0x50000 0 0x1000>;" MEMORY("0 0x60000 0 1") "};");

    assert_int_equal(facts.banks.count, 3);
    assert_range(facts.banks.ranges[0], 0x1000, 0x2000);
    assert_range(facts.banks.ranges[1], 0x30000, 0x30100);
    assert_range(facts.banks.ranges[2], 0x80000000, ADDRESS_LIMIT);
    assert_range(facts_of(MEMORY("0x1000 0x2000 0x9000")).banks.ranges[0], 0x1000, 0x3000);
    assert_int_equal(facts_of("#address-cells = <0>; #size-cells = <0>;" MEMORY("1 2")).banks.count,
                     0);
}

TEST(of_too_many_banks_those_from_the_pivot_up_are_kept)
{
    struct facts apart = {.pivot = 20 * MIB}, touching = {0};

    for (uint32_t i = 0; i < 64; i++) {
        facts_add_bank(&apart, range_at(i * 37 % 64 * MIB, KIB));
        facts_add_bank(&touching, range_at(i * MIB, MIB));
    }
    for (uint32_t i = 0; i < 64; i++) {
        assert_int_equal(range_set_contains(&apart.banks, range_at(i * MIB, KIB)),
                         i >= 20 && i < 20 + RANGE_SET_CAPACITY);
        assert_true(range_set_contains(&touching.banks, range_at(i * MIB, MIB)));
    }
}

TEST(initrd_is_read_in_either_width)
{
    assert_range(facts_of(RICH_TREE).initrd, 0x61000000, 0x61001234);
    assert_true(range_is_empty(facts_of("chosen { linux,initrd-end = <0x2000>; };").initrd));
    assert_true(range_is_empty(facts_of("chosen { linux,initrd-start = <0x2000>; };").initrd));
    assert_true(range_is_empty(
        facts_of("chosen { linux,initrd-start = <1 0>; linux,initrd-end = <1 9>; };").initrd));
}

TEST(merge_writes_what_linux_would)
{
    struct scanned_params tree = trees_compile(TWO_CELLS "other { a; };", TREE_ADDR);
    struct facts merged = {.has_serial = true, .serial_high = 0xab, .serial_low = 0x1234cdef};

    range_set_append(&merged.banks, range_at(0x60000000, MIB));
    range_set_append(&merged.banks, range_at(0x80000000, 2 * MIB));
    assert_true(grow_and_edit(&tree, &(struct edits){.cmdline = "x y",
                                                     .merged = &merged,
                                                     .initrd = range_at(0x100, 0x23),
                                                     .add_initrd = true}));
    trees_assert_equal(
        tree.params.data, TWO_CELLS
        "serial-number = \"000000AB1234CDEF\"; other { a; };"
        "chosen { bootargs = \"x y\"; linux,initrd-start = <0x100>; linux,initrd-end = <0x123>; "
        "};" MEMORY("0 0x60000000 0 0x100000  0 0x80000000 0 0x200000"));
    free(tree.params.data);
}

TEST(moved_initrd_takes_its_pointers_and_reservation_along)
{
    struct scanned_params tree = trees_compile(
        "/memreserve/ 0x1000 0x2000;/memreserve/ 0x8000 0x1000;/memreserve/ 0x9000 0x1000;"
        "chosen { linux,initrd-start = <0x1000>; linux,initrd-end = <0 0x2234>; };",
        0x20000);
    struct range old_place = range_at(0x9000, range_size(tree.params.range));
    struct bytes expected = {0};

    assert_true(tree_edit(&tree.params, &(struct edits){.old_initrd = {0x1000, 0x2234},
                                                        .initrd = {0x50000, 0x51234},
                                                        .old_params_range = old_place}));
    bytes_print(&expected,
                "/memreserve/ 0x50000 0x1234;/memreserve/ 0x8000 0x1000;/memreserve/ 0x20000 %u;"
                "chosen { linux,initrd-start = <0x50000>; linux,initrd-end = <0 0x51234>; };",
                range_size(old_place));
    trees_assert_equal(tree.params.data, bytes_text(expected));
    bytes_free(&expected);
    free(tree.params.data);
}

TEST(largest_edit_fits_the_smallest_tree)
{
    struct scanned_params tree = trees_compile(TWO_CELLS, TREE_ADDR);
    const struct edits edits = largest_edits();

    assert_true(grow_and_edit(&tree, &edits));
    assert_true(tree_scan(tree.params.data, range_size(tree.params.range), &tree.index));
    free(tree.params.data);
}

TEST(wiped_tree_is_none)
{
    struct scanned_params tree = trees_compile(RICH_TREE, TREE_ADDR);
    uint8_t *bytes = tree.params.data;

    assert_true(tree_is_likely(bytes));
    tree_wipe(bytes);
    assert_false(tree_is_likely(bytes));
    assert_int_equal(tree_scan(bytes, MIB, &tree.index), 0);
    free(bytes);
}

TEST(every_tree_of_debian_is_accepted_and_can_be_merged_into)
{
    const struct edits edits = largest_edits();
    glob_t paths = trees_of_debian();

    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct scanned_params tree = trees_load(paths.gl_pathv[i], TREE_ADDR);
        int chosen = fdt_path_offset(tree.params.data, "/chosen");

        assert_true(chosen < 0 ? tree.index.chosen < 0 : tree.index.chosen == chosen);
        assert_true(grow_and_edit(&tree, &edits));
        assert_int_equal(fdt_check_full(tree.params.data, range_size(tree.params.range)), 0);
        free(tree.params.data);
    }
    globfree(&paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damaged_tree_is_refused_or_else_safe_to_use),
        cmocka_unit_test(tree_with_nops_and_spare_room_is_accepted),
        cmocka_unit_test(banks_are_those_that_linux_uses),
        cmocka_unit_test(of_too_many_banks_those_from_the_pivot_up_are_kept),
        cmocka_unit_test(initrd_is_read_in_either_width),
        cmocka_unit_test(merge_writes_what_linux_would),
        cmocka_unit_test(moved_initrd_takes_its_pointers_and_reservation_along),
        cmocka_unit_test(largest_edit_fits_the_smallest_tree),
        cmocka_unit_test(wiped_tree_is_none),
        cmocka_unit_test(every_tree_of_debian_is_accepted_and_can_be_merged_into),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
