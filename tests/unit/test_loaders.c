/* Wherever kexec, barebox, QEMU and U-Boot put things, kernels of any size get a sound plan. */
#include "tests/unit/expect.h"
#include "tests/unit/scenario.h"

enum { BASE = 0x40000000, STUB_SIZE = 32 * KIB, DTB_SIZE = 70000 };

/* From the start of RAM. */
struct places {
    uint32_t load, initrd, dtb;
};

struct sizes {
    uint32_t ram, image, bss, file, initrd;
};

static uint32_t page_up(uint32_t offset)
{
    return (offset + PAGE_BYTES - 1) & -(uint32_t)PAGE_BYTES;
}

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static struct places with_dtb_after_initrd(struct sizes sizes, uint32_t load, uint32_t initrd)
{
    return (struct places){load, page_up(initrd), page_up(page_up(initrd) + sizes.initrd)};
}

/* It ignores the text offset, so with Debian's the kernel runs into the initrd. */
static struct places kexec(struct sizes sizes)
{
    return with_dtb_after_initrd(sizes, 0x8000,
                                 0x8000 + sizes.image + larger(sizes.bss, sizes.file + 0x11000));
}

static struct places kexec_without_size_table(struct sizes sizes)
{
    return with_dtb_after_initrd(sizes, 0x8000, 0x8000 + 5 * (sizes.file + 0x11000));
}

static struct places barebox(struct sizes sizes)
{
    uint32_t load = page_up(larger(5 * sizes.file, sizes.ram >= 64 * MIB ? 32 * MIB : 0));

    return with_dtb_after_initrd(
        sizes, load, larger(load + sizes.file + MIB, sizes.ram > 256 * MIB ? 128 * MIB : 0));
}

static struct places qemu(struct sizes sizes)
{
    return with_dtb_after_initrd(sizes, 0x10000, sizes.ram < 256 * MIB ? sizes.ram / 2 : 128 * MIB);
}

/* With initrd_high and fdt_high unset, it moves both to below itself, at the top of RAM. */
static struct places u_boot(struct sizes sizes)
{
    uint32_t initrd = (sizes.ram - 4 * MIB - sizes.initrd) & -(uint32_t)PAGE_BYTES;

    return (struct places){16 * MIB, initrd, initrd - page_up(DTB_SIZE)};
}

/* A script from when kernels were small, with both set to leave things where they are. */
static struct places u_boot_with_old_script(struct sizes sizes)
{
    return (struct places){0x8000, larger(17 * MIB, sizes.file + 2 * MIB) + 64,
                           larger(16 * MIB, page_up(sizes.file + MIB))};
}

static struct scenario scenario_of(struct sizes sizes, struct places places, uint32_t text_offset)
{
    uint32_t load = BASE + places.load;

    return (struct scenario){
        .base = BASE,
        .text_offset = text_offset,
        .image_size = sizes.image,
        .bss_size = sizes.bss,
        .lead = sizes.image - (sizes.file - STUB_SIZE) + 4 * KIB,
        .workspace_size = MIB,
        .stub = range_at(load, STUB_SIZE),
        .objects = {[OBJECT_PAYLOAD] = {load + STUB_SIZE, load + sizes.file},
                    [OBJECT_INITRD] = range_at(BASE + places.initrd, sizes.initrd),
                    [OBJECT_PARAMS] = range_at(BASE + places.dtb, DTB_SIZE)},
        .bank_count = 1,
        .banks = {range_at(BASE, sizes.ram)}};
}

static struct plan sound_plan(const struct scenario *scenario)
{
    struct layout layout;
    struct plan plan;
    struct range_set written;

    scenario_layout(scenario, &layout);
    assert_int_equal(plan_layout(&layout, &plan), PLAN_OK);
    plan_written(&layout, &plan, &written);

    const char *flaw = scenario_replay(scenario, &plan, &written, NULL);

    if (flaw)
        fail_msg("%s", flaw);
    return plan;
}

/* Returns how many of the layouts had the initrd in the kernel's way, or beyond its reach. */
static unsigned examine(struct places (*loader)(struct sizes))
{
    unsigned rescued = 0;

    for (uint32_t variant = 0; variant < 6 * 12 * 5 * 4; variant++) {
        uint32_t image = (variant / 6 % 12 + 1) * (3 * MIB + 1234);
        struct sizes sizes = {.ram = 64U * MIB << variant % 6,
                              .image = image,
                              .bss = variant / 360 % 2 ? 386208 : 9 * MIB,
                              .file = image / (variant / 72 % 5 + 2) & ~7U,
                              .initrd = 12 * MIB + 5};
        struct scenario scenario =
            scenario_of(sizes, loader(sizes), variant < 720 ? 0x8000 : 0x208000);
        struct range initrd = scenario.objects[OBJECT_INITRD];
        struct range file = {scenario.stub.start, scenario.objects[OBJECT_PAYLOAD].end};
        struct range rest = {initrd.start - page_up(DTB_SIZE), initrd.end + 2 * DTB_SIZE};

        if (!scenario_is_ram(&scenario, rest) || range_overlaps(initrd, file))
            continue; /* the loader itself gives up */
        bool is_endangered = scenario_initrd_flaw(&scenario, initrd) != NULL;

        assert_int_equal(sound_plan(&scenario).places[OBJECT_INITRD].start != initrd.start,
                         is_endangered);
        rescued += is_endangered;
    }
    return rescued;
}

TEST(under_kexec)
{
    assert_true(examine(kexec) > 0);
    assert_true(examine(kexec_without_size_table) > 0);
}

TEST(under_barebox)
{
    assert_true(examine(barebox) > 0);
}

TEST(under_qemu)
{
    assert_true(examine(qemu) > 0);
}

TEST(under_u_boot)
{
    assert_true(examine(u_boot) > 0);
    assert_true(examine(u_boot_with_old_script) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(under_kexec),
        cmocka_unit_test(under_barebox),
        cmocka_unit_test(under_qemu),
        cmocka_unit_test(under_u_boot),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
