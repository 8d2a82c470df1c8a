/* From what loaders pass to what the kernel gets: zreladdr, merging and reservations. */
#include <libfdt.h>

#include "host/util/bytes.h"
#include "lib/plan/handover.h"
#include "tests/unit/expect.h"
#include "tests/unit/scenario.h"
#include "tests/unit/tags.h"
#include "tests/unit/trees.h"

enum { BASE = 0x60000000, LOAD = BASE + 32 * MIB, R2 = BASE + 48 * MIB, STUB_SIZE = 32 * KIB };

/* Debian's armmp, with gzip. */
static const struct scenario debian = {
    .text_offset = 0x208000, .image_size = 20582580, .bss_size = 386208, .lead = 13 * MIB};
enum { DEBIAN_FILE_SIZE = 7600000 };

/* One boot on the host. Zeros are the defaults. */
struct trial {
    uint32_t load_addr, flags, zreladdr;
    const char *packed;
    struct scanned_params loaders, appended;

    struct handover handover;
    struct layout layout;
    struct plan plan;
    enum plan_result result;
};

static struct scanned_params tag_list(const uint32_t *words, size_t size)
{
    void *data = memcpy(allocate(size + 8 * KIB, 1), words, size);

    return (struct scanned_params){
        .params = {PARAMS_ATAGS, data, range_at(BASE + 0x100, (uint32_t)size)}};
}
#define TAGS(...) tag_list((const uint32_t[]){__VA_ARGS__}, sizeof(const uint32_t[]){__VA_ARGS__})

static struct scanned_params appended(const char *root)
{
    return trees_compile(root, LOAD + DEBIAN_FILE_SIZE);
}

/* Leaves the kernel's params in handover.params.data, to be freed. */
static void run(struct trial *trial)
{
    struct {
        struct scenario_image image;
        char settings[64];
    } file = {0};
    struct scenario scenario = debian;
    struct handover *handover = &trial->handover;
    bool is_appended = trial->appended.params.data != NULL;
    const struct findings found = {trial->loaders, trial->appended};
    char cmdline[CMDLINE_BUFFER_SIZE];

    scenario.stub.end = STUB_SIZE;
    scenario.objects[OBJECT_PAYLOAD].end = DEBIAN_FILE_SIZE;

    struct descriptor *descriptor = scenario_image(&scenario, &file.image);

    descriptor->flags = trial->flags;
    descriptor->zreladdr = trial->zreladdr;
    if (trial->packed)
        memcpy((char *)format_cmdline(descriptor), trial->packed, strlen(trial->packed));
    handover_survey(handover, &found, &file.image.header,
                    trial->load_addr ? trial->load_addr : LOAD, &trial->layout);
    trial->result = plan_layout(&trial->layout, &trial->plan);
    if (trial->result == PLAN_OK)
        handover_save_cmdline(handover, &trial->layout, &trial->plan, cmdline);
    if (is_appended)
        free(trial->loaders.params.data); /* the moves may overwrite it */
    if (trial->result == PLAN_OK)
        assert_true(
            handover_edit(handover, &trial->layout, &trial->plan, handover->params.data, cmdline));
}

static uint32_t base_of(struct trial trial)
{
    run(&trial);
    free(trial.handover.params.data);
    assert_int_equal(trial.layout.zreladdr - trial.layout.base, debian.text_offset);
    return trial.layout.base;
}

static void assert_kernel_gets(struct trial trial, const char *root)
{
    run(&trial);
    assert_int_equal(trial.result, PLAN_OK);
    trees_assert_equal(trial.handover.params.data, root);
    free(trial.handover.params.data);
}

TEST(zreladdr_follows_linuxs_rule)
{
    static const struct {
        uint32_t load_addr, base;
        const char *root;
    } cases[] = {
        {0x67fffffc, 0x60000000, MEMORY("0x60000000 0x40000000")},
        {0x68000000, 0x68000000, MEMORY("0x60000000 0x40000000")},
        {0x62000000, 0x60200000, MEMORY("0x60000001 0x4000000")},
        {0x62000000, 0x61000000, MEMORY("0x61000000 0x4000000")},
        {0x8c000000, 0x40000000, MEMORY("0x8a000000 0x8000000  0x40000000 0x4000000")},
        {0x62000000, 0x60000000, ""},
        {0x62000000, 0x60000000, MEMORY("0 0")},
        {0x62000000, 0x61000000, TWO_CELLS MEMORY("1 0x60000000 0 1  0 0x61000000 1 0")},
        /* Linux's wrapper gives up on three cells, and keeps a base that is not RAM. */
        {0x62000000, 0x61000000, "#address-cells = <3>;" MEMORY("0 0 0x61000000 0x4000000")},
        {0x62000000, 0x61000000,
         "memory { device_type = \"memory\"; reg = <0x60000000 0x8000000>;"
         "    linux,usable-memory = <0x61000000 0x4000000>; };"},
        {0x6a000000, 0x64000000,
         MEMORY("0x60000000 0x40000000") "chosen { linux,usable-memory-range = <0x63f00000 "
                                         "0x10000000>; };"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trial trial = {cases[i].load_addr, .loaders = trees_compile(cases[i].root, R2)};
        uint32_t base = base_of(trial);

        if (base != cases[i].base)
            fail_msg("base %08x for %s", base, cases[i].root);
    }
}

TEST(zreladdr_ignores_the_banks_where_linux_does)
{
    const char *root = MEMORY("0x60200000 0x4000000");

    assert_int_equal(base_of((struct trial){.appended = appended(root)}), BASE);
    assert_int_equal(
        base_of((struct trial){.loaders = TAGS(TAG_CORE, TAG_MEM(BASE + MIB, MIB), TAG_END)}),
        BASE);
    assert_int_equal(base_of((struct trial){.flags = FLAG_FIXED_ZRELADDR,
                                            .zreladdr = 0x62208000,
                                            .loaders = trees_compile(root, R2)}),
                     0x62000000);
}

#define BOOTARGS(text) "chosen { bootargs = \"" text "\"; };"
#define INITRD "linux,initrd-start = <0x64000000>; linux,initrd-end = <0x64000123>;"
#define OWN_RAM MEMORY("0x60000000 0x8000000")

TEST(atags_replace_what_the_appended_tree_says)
{
    const uint32_t words[] = {TAG_CORE,         TAG_MEM(BASE, 256 * MIB),      TAG_CMDLINE_AB,
                              TAG_SERIAL(1, 2), TAG_INITRD(0x64000000, 0x123), TAG_END};
    struct trial trial = {.loaders = tag_list(words, sizeof words),
                          .appended = appended(OWN_RAM BOOTARGS("old"))};

    assert_kernel_gets(trial,
                       "serial-number = \"0000000100000002\";"
                       "chosen { bootargs = \"a b\";" INITRD "};" MEMORY("0x60000000 0x10000000"));
    trial = (struct trial){.flags = FLAG_IGNORE_LOADER_MEMORY,
                           .loaders = TAGS(TAG_CORE, TAG_MEM(BASE, MIB), TAG_END),
                           .appended = appended(OWN_RAM BOOTARGS("old"))};
    assert_kernel_gets(trial, OWN_RAM BOOTARGS("old"));
}

TEST(loaders_tree_gives_its_bootargs_and_initrd)
{
    const char *root = "model = \"theirs\"; chosen { bootargs = \"new\";" INITRD "};" OWN_RAM;
    struct trial trial = {.loaders = trees_compile(root, R2),
                          .appended = appended(BOOTARGS("old"))};

    assert_kernel_gets(trial, OWN_RAM "chosen { bootargs = \"new\";" INITRD "};");
}

TEST(command_line_comes_from_where_the_flags_say)
{
    static const struct {
        uint32_t flags;
        const char *loaders, *expected;
    } cases[] = {
        {0, BOOTARGS("theirs"), BOOTARGS("theirs ours")},
        {0, "", BOOTARGS("ours")},
        {FLAG_IGNORE_LOADER_CMDLINE, BOOTARGS("theirs"), BOOTARGS("ours")},
        {FLAG_CMDLINE_IS_FALLBACK, BOOTARGS("theirs"), BOOTARGS("theirs")},
        {FLAG_CMDLINE_IS_FALLBACK, BOOTARGS(""), BOOTARGS("ours")},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_kernel_gets((struct trial){.flags = cases[i].flags,
                                          .packed = "ours",
                                          .loaders = trees_compile(cases[i].loaders, R2)},
                           cases[i].expected);
}

static struct trial planned(const char *root)
{
    struct trial trial = {.loaders = trees_compile(root, R2)};

    run(&trial);
    free(trial.handover.params.data);
    return trial;
}

TEST(initrd_beyond_what_the_command_line_leaves_is_moved)
{
    static const char *const lines[] = {"mem=256M", "vmalloc=600M", "quiet"};

    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct bytes root = {0};

        bytes_print(&root, MEMORY("0x60000000 0x40000000") BOOTARGS("initrd=0x7a000000,1M %s"),
                    lines[i]);

        struct trial trial = planned(bytes_text(root));

        assert_int_equal(trial.result, PLAN_OK);
        assert_int_equal(trial.plan.places[OBJECT_INITRD].start < 0x70000000, i < 2);
        bytes_free(&root);
    }
}

TEST(lowmem_follows_the_kernels_page_offset)
{
    const char *root =
        MEMORY("0x60000000 0x80000000") BOOTARGS("initrd=0x9a000000,1M vmalloc=768M");

    for (uint32_t steps = 0; steps <= 4; steps += 4) {
        struct trial trial = {.flags = steps * FLAG_MORE_LOWMEM_UNIT,
                              .loaders = trees_compile(root, R2)};

        run(&trial);
        free(trial.handover.params.data);
        assert_int_equal(trial.layout.lowmem_size, (steps ? 1264 : 240) * MIB);
        assert_int_equal(trial.plan.places[OBJECT_INITRD].start == 0x9a000000, steps != 0);
    }
}

TEST(initrd_in_the_last_page_is_passed_on_as_it_is)
{
    const char *root = MEMORY("0xc0000000 0x40000000") "chosen { linux,initrd-start = <0xfff00000>;"
                                                       "    linux,initrd-end = <0xfffffabc>; };";

    assert_kernel_gets((struct trial){0xc2000000, .loaders = trees_compile(root, 0xc3000000)},
                       root);
}

#define REGIONS(more, reg, flag)                                                                   \
    ONE_CELL "reserved-memory { " ONE_CELL more " r { reg = <" reg ">; " flag " }; };"

static bool is_free(const char *root, uint32_t addr)
{
    struct trial trial = planned(root);

    assert_int_equal(trial.result, PLAN_OK);
    return range_set_contains(&trial.layout.free, range_at(addr, 1));
}

TEST(reservation_gives_way_to_the_kernel_and_to_nothing_else)
{
    static const char *const roots[] = {"/memreserve/ 0x61000000 0x800000;" OWN_RAM,
                                        REGIONS("ranges;", "0x61000000 0x800000", "") OWN_RAM,
                                        REGIONS("ranges;", "0x61000000 0x800000", "no-map;")
                                            OWN_RAM};

    for (size_t i = 0; i < COUNT_OF(roots); i++)
        assert_true(is_free(roots[i], 0x61000000) && !is_free(roots[i], 0x617fffff));
    assert_true(
        is_free(REGIONS("ranges;", "0x61000000 0x800000", "reusable;") OWN_RAM, 0x617fffff));
    assert_true(is_free(REGIONS("", "0x61700000 0x100000", "") OWN_RAM, 0x617fffff));
    assert_true(is_free(REGIONS("ranges;", "0x61700000 0x100000", "status = \"disabled\";") OWN_RAM,
                        0x617fffff));
}

TEST(base_moves_up_where_an_appended_tree_leaves_the_kernel_no_ram)
{
    const char *reserved = REGIONS("ranges;", "0x60000000 0x2000000", "no-map;") OWN_RAM;

    assert_int_equal(base_of((struct trial){.appended = appended(reserved)}), 0x62000000);
    assert_int_equal(base_of((struct trial){.appended = appended(MEMORY("0x62000000 0x4000000"))}),
                     0x62000000);
    /* Where the zImage is not in the tree's RAM either, that is a placeholder. */
    assert_int_equal(base_of((struct trial){.appended = appended(MEMORY("0x70000000 0x4000000"))}),
                     BASE);
}

TEST(old_kernel_keeps_a_base_below_its_ram)
{
    const char *root = MEMORY("0x60200000 0x4000000");

    assert_int_equal(
        base_of((struct trial){.flags = FLAG_OLD_BASE_RULE, .loaders = trees_compile(root, R2)}),
        BASE);
}

/* With the zImage 32 MiB into RAM and the tree after it, as most boot scripts have them. */
TEST(debians_kernel_has_a_plan_on_its_boards)
{
    glob_t paths = trees_of_debian();
    size_t with_ram = 0, refused = 0;

    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct trial trial = {.loaders = trees_load(paths.gl_pathv[i], 0)};
        struct params *params = &trial.loaders.params;
        struct facts facts = {0};

        tree_read(params->data, &trial.loaders.index, &facts);
        if (facts.banks.count && range_size(facts.banks.ranges[0]) >= 64 * MIB) {
            trial.load_addr = facts.banks.ranges[0].start + 32 * MIB;
            params->range = range_at(trial.load_addr + 16 * MIB, range_size(params->range));
            run(&trial);
            with_ram++;
            refused += trial.result != PLAN_OK;
            if (trial.result != PLAN_OK)
                print_message("%s: %d %08x-%08x %08x-%08x\n",
                              paths.gl_pathv[i] + strlen(DEBIAN_DTBS), trial.result,
                              trial.plan.collision[0].start, trial.plan.collision[0].end,
                              trial.plan.collision[1].start, trial.plan.collision[1].end);
        }
        free(params->data);
    }
    assert_true(with_ram > paths.gl_pathc / 2);
    assert_int_equal(refused, 0);
    globfree(&paths);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zreladdr_follows_linuxs_rule),
        cmocka_unit_test(zreladdr_ignores_the_banks_where_linux_does),
        cmocka_unit_test(atags_replace_what_the_appended_tree_says),
        cmocka_unit_test(loaders_tree_gives_its_bootargs_and_initrd),
        cmocka_unit_test(command_line_comes_from_where_the_flags_say),
        cmocka_unit_test(initrd_beyond_what_the_command_line_leaves_is_moved),
        cmocka_unit_test(lowmem_follows_the_kernels_page_offset),
        cmocka_unit_test(initrd_in_the_last_page_is_passed_on_as_it_is),
        cmocka_unit_test(reservation_gives_way_to_the_kernel_and_to_nothing_else),
        cmocka_unit_test(base_moves_up_where_an_appended_tree_leaves_the_kernel_no_ram),
        cmocka_unit_test(old_kernel_keeps_a_base_below_its_ram),
        cmocka_unit_test(debians_kernel_has_a_plan_on_its_boards),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
