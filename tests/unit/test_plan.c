/* Random layouts: every plan is safe, moves only what it must, and exists where there is room. */
#include <stdlib.h>
#include <string.h>

#include "lib/codec/codec.h"
#include "tests/unit/dice.h"
#include "tests/unit/expect.h"
#include "tests/unit/scenario.h"

/* A work area, and every alignment. */
enum { OVERHEAD = 128 * KIB, MAX_GROWTH = 6 * KIB };

struct generator {
    uint64_t dice;
    struct scenario scenario;
    struct range loaded[5];
    uint32_t loaded_count;
};

struct tally {
    unsigned planned, roomy, two_work_areas, parked, in_place, moved[OBJECT_COUNT];
    unsigned refused, large_enough, missed;
};

static uint32_t below(struct generator *generator, uint32_t count)
{
    return dice_below(&generator->dice, count);
}

static bool one_in(struct generator *generator, uint32_t count)
{
    return dice_one_in(&generator->dice, count);
}

/* Small as often as large. */
static uint32_t size_up_to(struct generator *generator, uint32_t limit)
{
    return 1 + below(generator, limit >> (one_in(generator, 2) ? 0 : below(generator, 8)));
}

/* Often at or near an edge of something else, where mistakes by one show. */
static uint32_t pick_address(struct generator *generator, uint32_t size)
{
    const struct scenario *scenario = &generator->scenario;
    struct range kernel = scenario_kernel(scenario);
    struct range bank = scenario->banks[below(generator, scenario->bank_count)];
    struct range other = generator->loaded[below(generator, generator->loaded_count)];
    uint32_t anywhere = bank.start + below(generator, range_size(bank));
    const uint32_t edges[] = {bank.start,   bank.end,
                              kernel.start, kernel.start - FIRST_TABLES_SIZE,
                              kernel.end,   kernel.start + scenario->image_size,
                              other.start,  kernel.start + scenario->lead + DECODE_SLACK,
                              other.end,    anywhere & -(uint32_t)MIB,
                              other.end,    scenario->base + 768 * MIB};
    uint32_t nudge = 8U << below(generator, 11);

    if (one_in(generator, 3))
        return anywhere;
    return edges[below(generator, COUNT_OF(edges))] - size * below(generator, 2) +
           (one_in(generator, 2) ? below(generator, 2 * nudge) - nudge : 0);
}

/* A free place in RAM, or an empty range. */
static struct range load(struct generator *generator, uint32_t size, uint32_t alignment)
{
    for (int tries = 0; tries < 20; tries++) {
        struct range place = range_at(pick_address(generator, size) & -alignment, size);
        bool is_free = range_size(place) == size && scenario_is_ram(&generator->scenario, place);

        for (uint32_t i = 0; i < generator->loaded_count; i++)
            is_free &= !range_overlaps(place, generator->loaded[i]);
        if (is_free)
            return generator->loaded[generator->loaded_count++] = place;
    }
    return (struct range){0, 0};
}

static void make_banks(struct generator *generator, uint32_t needed, bool is_small)
{
    struct scenario *scenario = &generator->scenario;
    uint32_t size = needed / 2 + below(generator, needed);
    uint32_t start = scenario->base - (scenario->base && one_in(generator, 8) ? MIB : 0);

    if (!is_small && one_in(generator, 4))
        size = 64 * MIB << below(generator, 5);
    if (is_small && size > SCENARIO_BYTES)
        size = SCENARIO_BYTES;
    scenario->bank_count = is_small || !one_in(generator, 3) ? 1 : 2 + below(generator, 2);
    for (uint32_t i = 0; i < scenario->bank_count; i++) {
        scenario->banks[i] = range_rounded(range_at(start, size), PAGE_BYTES);
        start = address_add(scenario->banks[i].end, below(generator, 2) * size) & ~0xfffU;
        size = size_up_to(generator, 2 * needed);
    }
}

static void make_reservations(struct generator *generator)
{
    struct scenario *scenario = &generator->scenario;
    uint32_t count = one_in(generator, 50) ? SCENARIO_MAX_RESERVATIONS : below(generator, 4);

    for (bool has_any = one_in(generator, 3); has_any && count > 0; count--) {
        uint32_t size = size_up_to(generator, range_size(scenario->banks[0]) / 8 + 256);
        struct range range = range_at(pick_address(generator, size), size);
        bool is_sensible =
            !range_overlaps(range, scenario_kernel(scenario)) || one_in(generator, 20);

        for (uint32_t i = 0; i < generator->loaded_count; i++)
            is_sensible &= !range_overlaps(range, generator->loaded[i]);
        if (is_sensible) {
            scenario->kinds[scenario->reservation_count] = (enum reservation)below(generator, 3);
            scenario->reservations[scenario->reservation_count++] = range;
        }
    }
}

static bool try_scenario(struct generator *generator, bool is_small)
{
    static const uint32_t bases[] = {0, 0x200000, 0x40000000, 0x60000000, 0x80200000, 0xf8000000};
    struct scenario *scenario = &generator->scenario;
    uint32_t scale = is_small ? 256 * KIB : 24 * MIB;

    *scenario = (struct scenario){.base = bases[below(generator, 6)]};
    generator->loaded_count = 0;
    scenario->text_offset = 0x8000 + (is_small ? 0 : below(generator, 2) * 0x200000);
    scenario->image_size = 4 * KIB + size_up_to(generator, scale);
    scenario->bss_size = size_up_to(generator, scale / 4) - 1;
    scenario->workspace_size =
        below(generator, 2) * size_up_to(generator, is_small ? 64 * KIB : MIB);
    scenario->has_atags = one_in(generator, 4);
    scenario->params_growth = one_in(generator, 3) ? size_up_to(generator, 5 * KIB) : 0;
    scenario->params_growth_if_initrd_moves = one_in(generator, 5) ? 700 : 0;

    uint32_t stub_size = 24 * KIB + 8 * below(generator, KIB);
    uint32_t payload_size = (size_up_to(generator, scenario->image_size) + 7) & ~7U;
    uint32_t initrd_size = one_in(generator, 4) ? 0 : size_up_to(generator, 2 * scale);
    uint32_t params_size = size_up_to(generator, scale / (one_in(generator, 8) ? 13 : 200)) + 72;
    bool is_appended = !scenario->has_atags && one_in(generator, 4);

    scenario->lead = scenario->image_size + 8 - payload_size + below(generator, payload_size / 8);
    make_banks(generator,
               scenario_kernel(scenario).end - scenario->base + initrd_size + params_size +
                   scenario->workspace_size + OVERHEAD,
               is_small);

    struct range file = load(generator, stub_size + payload_size + is_appended * params_size, 4);

    scenario->stub = range_at(file.start, stub_size);
    scenario->objects[OBJECT_PAYLOAD] = range_at(scenario->stub.end, payload_size);
    if (initrd_size)
        scenario->objects[OBJECT_INITRD] = load(generator, initrd_size, 1U << below(generator, 13));
    if (is_appended) {
        scenario->objects[OBJECT_PARAMS] = (struct range){file.end - params_size, file.end};
        scenario->superseded = load(generator, size_up_to(generator, 64 * KIB), 4);
    } else if (!one_in(generator, 10)) {
        scenario->objects[OBJECT_PARAMS] = load(generator, params_size, 4);
    }
    make_reservations(generator);
    if (!is_small && !scenario->reservation_count && one_in(generator, 12))
        scenario->bank_count = 0;
    return !range_is_empty(file);
}

static struct scenario scenario_of_seed(uint32_t seed, bool is_small)
{
    struct generator generator = {.dice = seed};

    while (!try_scenario(&generator, is_small))
        continue;
    return generator.scenario;
}

/* All but the kernel, side by side. */
static uint32_t size_of_the_rest(const struct scenario *scenario)
{
    uint32_t params_size = range_size(scenario->objects[OBJECT_PARAMS]) + MAX_GROWTH;

    return OVERHEAD + scenario->workspace_size + params_size + (params_size > MIB ? MIB : 0) +
           range_size(scenario->objects[OBJECT_INITRD]) +
           range_size(scenario->objects[OBJECT_PAYLOAD]);
}

/* Whether there are `size` unused bytes of lowmem in a row, at or above `lowest`. */
static bool has_gap(const struct scenario *scenario, uint32_t lowest, uint32_t size)
{
    const struct range *objects = scenario->objects;
    const struct range loaded[] = {scenario->stub, scenario->superseded, objects[0], objects[1],
                                   objects[2]};

    for (int i = -1; i < 5; i++) {
        struct range room =
            range_at(i < 0 || loaded[i].end < lowest ? lowest : loaded[i].end, size);
        bool is_free = room.end < ADDRESS_LIMIT && room.end - scenario->base <= 768 * MIB &&
                       scenario_is_ram(scenario, room) &&
                       !scenario_is_reserved(scenario, range_rounded(room, MIB));

        for (int j = 0; j < 5; j++)
            is_free &= !range_overlaps(room, loaded[j]);
        if (is_free)
            return true;
    }
    return false;
}

/* Whether one plain bank holds all that, and the loader has left a gap for the first work area. */
static bool is_large_enough(const struct scenario *scenario)
{
    return scenario->bank_count == 1 && !scenario->reservation_count &&
           address_add(scenario_kernel(scenario).end, size_of_the_rest(scenario)) <
               scenario->banks[0].end &&
           has_gap(scenario, scenario_kernel(scenario).start, OVERHEAD);
}

/* Whether the kernel fits, and above it all else would fit side by side in unused lowmem. */
static bool is_roomy(const struct scenario *scenario)
{
    struct range kernel = scenario_kernel(scenario);

    return scenario_is_ram(scenario, kernel) && scenario->reservation_count <= 4 &&
           has_gap(scenario, kernel.end, size_of_the_rest(scenario));
}

static bool has_moved(const struct scenario *scenario, const struct plan *plan, enum object object)
{
    return !range_is_empty(scenario->objects[object]) &&
           plan->places[object].start != scenario->objects[object].start;
}

static const char *needless_move(const struct scenario *scenario, const struct plan *plan)
{
    const struct range *objects = scenario->objects;
    struct range kernel = scenario_kernel(scenario), payload = objects[OBJECT_PAYLOAD];
    struct range params = objects[OBJECT_PARAMS], initrd = objects[OBJECT_INITRD];
    bool grows = range_size(plan->places[OBJECT_PARAMS]) > range_size(params);

    if (has_moved(scenario, plan, OBJECT_INITRD) && !scenario_initrd_flaw(scenario, initrd))
        return "the initrd moves without need";
    if (has_moved(scenario, plan, OBJECT_PARAMS) && !grows &&
        !scenario_params_flaw(scenario, params, initrd))
        return "the params move without need";
    if (has_moved(scenario, plan, OBJECT_PAYLOAD) &&
        scenario_is_ram(scenario, range_at(payload.start, range_size(payload) + DECODE_SLACK)) &&
        (payload.end <= kernel.start ||
         payload.start >= kernel.start + scenario->lead + DECODE_SLACK))
        return "the payload moves without need";
    return NULL;
}

/* Without a map, RAM is known to reach only as far as the kernel or anything that was loaded. */
static const char *needless_risk(const struct scenario *scenario, const struct range_set *written)
{
    uint32_t end = scenario_kernel(scenario).end;

    end = scenario->superseded.end > end ? scenario->superseded.end : end;
    for (int object = 0; object < OBJECT_COUNT; object++)
        end = scenario->objects[object].end > end ? scenario->objects[object].end : end;
    for (uint32_t i = 0; i < written->count; i++) {
        if (written->ranges[i].end > address_add(end, size_of_the_rest(scenario)))
            return "without a map, a write goes further than it must";
    }
    return NULL;
}

static const char *examine(const struct scenario *scenario, uint8_t *ram, struct tally *tally)
{
    struct layout layout;
    struct plan plan;
    struct range_set written;
    bool has_room = is_roomy(scenario);
    unsigned moved = 0;

    scenario_layout(scenario, &layout);
    tally->large_enough += is_large_enough(scenario);
    if (plan_layout(&layout, &plan) != PLAN_OK) {
        tally->refused++;
        tally->missed += is_large_enough(scenario);
        return has_room ? "no plan, though there is room" : NULL;
    }
    plan_written(&layout, &plan, &written);
    for (enum object object = 0; object < OBJECT_COUNT; object++) {
        tally->moved[object] += has_moved(scenario, &plan, object);
        moved += has_moved(scenario, &plan, object);
    }
    tally->planned++;
    tally->roomy += has_room;
    tally->parked += plan.move_count > moved;
    tally->two_work_areas += plan.work_area.start != plan.first_work_area.start;
    tally->in_place += range_overlaps(plan.places[OBJECT_PAYLOAD], layout_output(&layout));

    const char *flaw = scenario_replay(scenario, &plan, &written, ram);

    if (flaw)
        return flaw;
    if (!scenario->bank_count)
        return needless_risk(scenario, &written);
    return has_room ? needless_move(scenario, &plan) : NULL;
}

static void print_range(const char *name, struct range range)
{
    print_error("  %-8s %08x-%08x\n", name, range.start, range.end);
}

static void print_scenario(const struct scenario *scenario)
{
    print_range("kernel", scenario_kernel(scenario));
    print_error("  Image %#x, lead %#x, workspace %#x, growth %#x\n", scenario->image_size,
                scenario->lead, scenario->workspace_size, scenario->params_growth);
    print_range("stub", scenario->stub);
    print_range("payload", scenario->objects[OBJECT_PAYLOAD]);
    print_range("params", scenario->objects[OBJECT_PARAMS]);
    print_range("initrd", scenario->objects[OBJECT_INITRD]);
    print_range("superseded", scenario->superseded);
    for (uint32_t i = 0; i < scenario->bank_count; i++)
        print_range("bank", scenario->banks[i]);
    for (uint32_t i = 0; i < scenario->reservation_count; i++)
        print_range(scenario->kinds[i] == RESERVED_NO_MAP ? "no-map" : "reserved",
                    scenario->reservations[i]);
}

static void examine_seeds(uint32_t count, uint8_t *ram)
{
    struct tally tally = {0};

    for (uint32_t seed = 0; seed < count; seed++) {
        struct scenario scenario = scenario_of_seed(seed, ram != NULL);
        const char *flaw = examine(&scenario, ram, &tally);

        if (flaw) {
            print_scenario(&scenario);
            fail_msg("seed %u: %s", seed, flaw);
        }
    }
    print_message("%u planned (%u roomy, %u in place, %u with two work areas, %u parked), "
                  "%u refused\n",
                  tally.planned, tally.roomy, tally.in_place, tally.two_work_areas, tally.parked,
                  tally.refused);
    print_message("%u refused of %u in a bank that is large enough\n", tally.missed,
                  tally.large_enough);
    /* The search is greedy. It gives up most in the smallest banks, which a work area splits. */
    assert_true(tally.missed < tally.large_enough / (ram ? 100 : 1000));
    /* The layouts must reach every kind of plan. */
    assert_true(tally.planned > count / 3 && tally.refused > count / 50);
    assert_true(tally.roomy > count / 50 && tally.in_place > count / 20);
    assert_true(tally.two_work_areas > count / 200 && tally.parked > 0);
    for (int object = 0; object < OBJECT_COUNT; object++)
        assert_true(tally.moved[object] > count / 10);
}

TEST(nothing_is_lost_in_100000_large_layouts)
{
    examine_seeds(100000, NULL);
}

TEST(no_byte_is_lost_in_100000_small_layouts)
{
    uint8_t *ram = malloc(SCENARIO_BYTES);

    examine_seeds(100000, ram);
    free(ram);
}

/* Each spoils a sound plan in a way that is fatal. */
static void spoil(struct plan *plan, const struct scenario *scenario, int way)
{
    struct move *last = &plan->moves[plan->move_count - 1];

    if (way == 0) {
        plan->move_count--;
    } else if (way == 1) {
        last->to = plan->places[last->object].start = scenario_kernel(scenario).start;
        plan->places[last->object].end = last->to + range_size(last->from);
    } else {
        plan->first_work_area =
            range_at(scenario->stub.start & ~0x3fffU, range_size(plan->work_area));
    }
}

TEST(spoiled_plans_are_noticed_by_ranges_and_by_bytes)
{
    uint8_t *ram = calloc(SCENARIO_BYTES, 1);
    unsigned tried = 0, lost = 0;

    for (uint32_t seed = 0; seed < 1000; seed++) {
        struct scenario scenario = scenario_of_seed(seed, true);
        struct layout layout;
        struct plan plan;
        struct range_set written;

        scenario_layout(&scenario, &layout);
        if (plan_layout(&layout, &plan) != PLAN_OK || !plan.move_count)
            continue;
        spoil(&plan, &scenario, (int)(tried++ % 3));
        plan_written(&layout, &plan, &written);
        assert_non_null(scenario_replay(&scenario, &plan, &written, NULL));
        lost += strcmp(scenario_replay(&scenario, &plan, &written, ram), SCENARIO_LOST_BYTE) == 0;
    }
    /* Some spoiled plans break a rule and are lucky. */
    assert_true(tried > 100 && lost > tried * 3 / 4);
    free(ram);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_lost_in_100000_large_layouts),
        cmocka_unit_test(no_byte_is_lost_in_100000_small_layouts),
        cmocka_unit_test(spoiled_plans_are_noticed_by_ranges_and_by_bytes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
