#include "tests/unit/scenario.h"

#include <string.h>

#include "lib/codec/codec.h"
#include "tests/unit/dice.h"

enum { MIB = 1 << 20, LOWMEM = 768 * MIB, LPAE_TABLES = 0x5000, OVERLAY_SIZE = 12 << 10 };

/* The examiner has arithmetic of its own, so that a fault in lib/plan/range.c cannot hide another.
 */
static bool touch(struct range a, struct range b)
{
    return (a.start > b.start ? a.start : b.start) < (a.end < b.end ? a.end : b.end);
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static struct range sized(uint32_t start, uint32_t size)
{
    return (struct range){start, start + size};
}

static struct range pages(struct range range)
{
    if (range_is_empty(range))
        return range;
    return (struct range){range.start & ~0xfffU, (range.end + 0xfff) & ~0xfffU};
}

static bool covered(const struct range *ranges, uint32_t count, struct range range)
{
    for (uint32_t i = 0; i < count && !range_is_empty(range); i++) {
        if (ranges[i].start <= range.start && range.start < ranges[i].end)
            return covered(ranges, count, (struct range){ranges[i].end, range.end});
    }
    return range_is_empty(range);
}

struct descriptor *scenario_image(const struct scenario *scenario, struct scenario_image *image)
{
    struct descriptor *descriptor = (struct descriptor *)image->descriptor;

    memset(image, 0, sizeof *image);
    image->header.zimage.end = scenario->objects[OBJECT_PAYLOAD].end - scenario->stub.start;
    image->header.size.text_offset = scenario->text_offset;
    image->header.size.bss_size = scenario->bss_size;
    image->header.piggy.descriptor_offset = offsetof(struct scenario_image, descriptor);
    descriptor->payload_offset = range_size(scenario->stub);
    descriptor->image_size = scenario->image_size;
    descriptor->lead = scenario->lead;
    descriptor->workspace_size = scenario->workspace_size;
    descriptor->overlay_size = OVERLAY_SIZE;
    return descriptor;
}

void scenario_layout(const struct scenario *scenario, struct layout *layout)
{
    struct scenario_image image;
    struct descriptor *descriptor = scenario_image(scenario, &image);
    struct range_set banks = {0};

    descriptor->flags = FLAG_FIXED_ZRELADDR;
    descriptor->zreladdr = scenario->base + scenario->text_offset;
    for (uint32_t i = 0; i < scenario->bank_count; i++)
        range_set_append(&banks, scenario->banks[i]);
    layout_start(layout, &image.header, scenario->stub.start, &banks, BASE_INSIDE_RAM);
    layout->superseded = scenario->superseded;
    layout->objects[OBJECT_PARAMS] = scenario->objects[OBJECT_PARAMS];
    layout->objects[OBJECT_INITRD] = scenario->objects[OBJECT_INITRD];
    layout->params_alignment = scenario->has_atags ? ATAGS_ALIGNMENT : TREE_ALIGNMENT;
    layout->params_growth = scenario->params_growth;
    layout->params_growth_if_initrd_moves = scenario->params_growth_if_initrd_moves;
    for (uint32_t i = 0; i < scenario->reservation_count; i++)
        layout_reserve(layout, scenario->reservations[i], scenario->kinds[i]);
}

struct range scenario_kernel(const struct scenario *scenario)
{
    uint32_t with_bss = ((scenario->image_size + 63) & ~63U) + scenario->bss_size;
    uint32_t with_slack = scenario->image_size + DECODE_SLACK;

    return sized(scenario->base + scenario->text_offset,
                 with_bss > with_slack ? with_bss : with_slack);
}

static bool touches_reservation(const struct scenario *scenario, struct range range, bool no_map)
{
    /* The kernel has its own range, whoever else asks for it. */
    struct range kernel = scenario_kernel(scenario);
    struct range below = {range.start, smaller(range.end, kernel.start)};
    struct range above = {range.start > kernel.end ? range.start : kernel.end, range.end};

    for (uint32_t i = 0; i < scenario->reservation_count; i++) {
        /* Linux gives up a reusable region that it finds itself in. */
        bool is_void =
            scenario->kinds[i] == RESERVED_REUSABLE && touch(scenario->reservations[i], kernel);

        if (!is_void &&
            (touch(scenario->reservations[i], below) || touch(scenario->reservations[i], above)) &&
            (!no_map || scenario->kinds[i] == RESERVED_NO_MAP))
            return true;
    }
    return false;
}

bool scenario_is_ram(const struct scenario *scenario, struct range range)
{
    if (touches_reservation(scenario, range, true))
        return false;
    return scenario->bank_count ? covered(scenario->banks, scenario->bank_count, range)
                                : range.start >= scenario->base;
}

bool scenario_is_reserved(const struct scenario *scenario, struct range range)
{
    return touches_reservation(scenario, range, false);
}

static const char *handover_flaw(const struct scenario *scenario, struct range range)
{
    struct range kernel = scenario_kernel(scenario);

    if (range_is_empty(range))
        return NULL;
    if (touch(range, (struct range){kernel.start - LPAE_TABLES, kernel.end}))
        return "the kernel overwrites something passed to it";
    if (range.start < scenario->base || range.end - scenario->base > LOWMEM)
        return "something passed is outside lowmem";
    return scenario_is_ram(scenario, range) ? NULL : "something passed is outside RAM";
}

const char *scenario_initrd_flaw(const struct scenario *scenario, struct range initrd)
{
    return handover_flaw(scenario, pages(initrd));
}

const char *scenario_params_flaw(const struct scenario *scenario, struct range params,
                                 struct range initrd)
{
    if (range_is_empty(params))
        return NULL;
    if (params.start == 0 || params.start % (scenario->has_atags ? 4 : 8))
        return "the params are at 0, or unaligned";
    if ((params.end - 1) / MIB - params.start / MIB > 1)
        return "the params do not fit in two sections";
    if (touch(params, pages(initrd)))
        return "the initrd's pages touch the params";
    return handover_flaw(scenario, params);
}

enum { STUB = OBJECT_COUNT, SUPERSEDED, PIECE_COUNT, MAX_WRITES = 16 };

struct replay {
    const struct scenario *scenario;
    uint8_t *ram;
    struct range pieces[PIECE_COUNT]; /* where each is whole; empty once it is not needed */
    uint32_t write_count;
    struct range writes[MAX_WRITES];
    const char *flaw;
    bool has_lost_byte;
};

static void require(struct replay *replay, bool holds, const char *flaw)
{
    if (!holds && !replay->flaw)
        replay->flaw = flaw;
}

static uint8_t *bytes_at(const struct replay *replay, uint32_t addr)
{
    return replay->ram + (addr - replay->scenario->banks[0].start);
}

static bool has_bytes(const struct replay *replay, struct range range)
{
    return replay->ram && !range_is_empty(range) && covered(replay->scenario->banks, 1, range);
}

/* Noise without zeros, which starts at another place for each piece. */
static const uint8_t *content(int piece)
{
    static uint8_t noise[SCENARIO_BYTES + PIECE_COUNT];
    uint64_t dice = 1;

    for (size_t i = 0; !noise[sizeof noise - 1]; i++)
        noise[i] = (uint8_t)(1 + dice_below(&dice, 255));
    return noise + piece;
}

static void fill(struct replay *replay, int piece, struct range range)
{
    if (has_bytes(replay, range))
        memcpy(bytes_at(replay, range.start), content(piece), range_size(range));
}

static void clear(struct replay *replay, struct range range)
{
    if (has_bytes(replay, range))
        memset(bytes_at(replay, range.start), 0, range_size(range));
}

static void compare(struct replay *replay, const uint8_t *expected, struct range range)
{
    if (has_bytes(replay, range))
        replay->has_lost_byte |=
            memcmp(bytes_at(replay, range.start), expected, range_size(range)) != 0;
}

/* `spared` is the piece that may lie under the write, or -1. */
static void write_to(struct replay *replay, struct range range, int spared)
{
    const struct scenario *scenario = replay->scenario;
    bool is_edit_in_place = spared == OBJECT_PARAMS && range.start == scenario->objects[spared].end;

    if (range_is_empty(range))
        return;
    require(replay, scenario_is_ram(scenario, range), "a write outside RAM");
    require(replay, !scenario_is_reserved(scenario, range), "a write to reserved memory");
    require(replay, is_edit_in_place || range.start >= scenario_kernel(scenario).start,
            "scratch below the kernel");
    for (int piece = 0; piece < PIECE_COUNT; piece++)
        require(replay, piece == spared || !touch(range, replay->pieces[piece]),
                "a write over something that is still needed");
    replay->writes[replay->write_count++] = range;
}

static void enter_work_area(struct replay *replay, struct range area)
{
    require(replay, area.start % (16 << 10) == 0, "the page table is unaligned");
    require(replay, range_size(area) > range_size(replay->scenario->stub) + OVERLAY_SIZE,
            "the work area is too small");
    write_to(replay, area, -1);
    replay->pieces[STUB] = area;
    fill(replay, STUB, area);
}

static void make_move(struct replay *replay, const struct move *move)
{
    struct range *piece = &replay->pieces[move->object];
    struct range to = sized(move->to, range_size(move->from));

    require(replay, move->from.start == piece->start && move->from.end == piece->end,
            "a move from where the object is not");
    require(replay, to.start != piece->start, "a move to nowhere else");
    write_to(replay, to, (int)move->object);
    if (has_bytes(replay, to))
        memmove(bytes_at(replay, to.start), bytes_at(replay, move->from.start), range_size(to));
    *piece = to;
}

static void edit_params(struct replay *replay, struct range place)
{
    const struct scenario *scenario = replay->scenario;
    struct range *params = &replay->pieces[OBJECT_PARAMS];
    bool initrd_moved =
        replay->pieces[OBJECT_INITRD].start != scenario->objects[OBJECT_INITRD].start;
    uint32_t growth =
        scenario->params_growth + (initrd_moved ? scenario->params_growth_if_initrd_moves : 0);

    require(replay, range_size(place) >= range_size(*params) + growth, "no room to edit params");
    require(replay, range_is_empty(*params) || params->start == place.start, "params astray");
    compare(replay, content(OBJECT_PARAMS), sized(place.start, range_size(*params)));
    write_to(replay, (struct range){place.start + range_size(*params), place.end}, OBJECT_PARAMS);
    *params = place;
    fill(replay, OBJECT_PARAMS, place);
}

/* The worst decoder: its writes are always as far ahead of its reads as the packer measured. */
static void decode_bytes(struct replay *replay, struct range payload, struct range output)
{
    uint32_t lead = replay->scenario->lead + DECODE_SLACK, written = output.start;

    for (uint32_t read = 0; replay->ram && read < range_size(payload); read += PAGE_BYTES) {
        uint32_t ahead = smaller(output.start + read + lead, output.end);

        clear(replay, (struct range){written, ahead});
        written = ahead;
        compare(replay, content(OBJECT_PAYLOAD) + read,
                sized(payload.start + read, smaller(PAGE_BYTES, range_size(payload) - read)));
    }
}

static void decode(struct replay *replay, const struct plan *plan)
{
    const struct scenario *scenario = replay->scenario;
    struct range payload = replay->pieces[OBJECT_PAYLOAD];
    struct range output =
        sized(scenario_kernel(scenario).start, scenario->image_size + DECODE_SLACK);
    uint32_t lead = scenario->lead + DECODE_SLACK, last_read = payload.end + DECODE_SLACK - 1;

    require(replay, payload.start == plan->places[OBJECT_PAYLOAD].start, "payload astray");
    require(replay, payload.start % 4 == 0, "the payload is unaligned");
    require(replay, !touch(payload, output) || payload.start >= output.start + lead,
            "the output overtakes the payload");
    require(replay,
            last_read / MIB == (payload.end - 1) / MIB ||
                scenario_is_ram(scenario, sized(last_read, 1)),
            "the decoder reads past RAM");
    require(replay, range_size(plan->workspace) == scenario->workspace_size, "a short workspace");
    require(replay, plan->workspace.start % WORKSPACE_ALIGNMENT == 0, "an unaligned workspace");
    require(replay, !touch(plan->workspace, output), "the workspace is in the output");
    write_to(replay, plan->workspace, -1);
    fill(replay, SUPERSEDED, plan->workspace);
    write_to(replay, output, OBJECT_PAYLOAD);
    decode_bytes(replay, plan->places[OBJECT_PAYLOAD], output);
    compare(replay, content(STUB), plan->work_area);
}

static void hand_over(struct replay *replay, const struct plan *plan)
{
    const struct scenario *scenario = replay->scenario;
    struct range initrd = replay->pieces[OBJECT_INITRD], params = replay->pieces[OBJECT_PARAMS];
    struct range told = plan->places[OBJECT_INITRD], kernel = scenario_kernel(scenario);
    const char *flaw = scenario_initrd_flaw(scenario, initrd);

    require(replay, range_size(initrd) == range_size(told), "initrd cut");
    require(replay, range_is_empty(initrd) || initrd.start == told.start, "initrd astray");
    require(replay, scenario_is_ram(scenario, kernel), "the kernel is outside RAM");
    flaw = flaw ? flaw : scenario_params_flaw(scenario, params, initrd);
    require(replay, !flaw, flaw);
    clear(replay, (struct range){kernel.start - LPAE_TABLES, kernel.end});
    compare(replay, content(OBJECT_INITRD), told);
    compare(replay, content(OBJECT_PARAMS), params);
}

/* The stub cleans what is declared, and users are told that it writes nothing else. */
static void compare_writes(struct replay *replay, const struct range_set *declared)
{
    const struct range *objects = replay->scenario->objects;

    replay->writes[replay->write_count++] = replay->pieces[OBJECT_PARAMS];
    for (uint32_t i = 0; i < replay->write_count; i++)
        require(replay, covered(declared->ranges, declared->count, replay->writes[i]),
                "a write is not declared");
    if (objects[OBJECT_PARAMS].start == objects[OBJECT_PAYLOAD].end) /* wiped when it has left */
        replay->writes[replay->write_count++] = sized(objects[OBJECT_PARAMS].start, 8);
    for (uint32_t i = 0; i < declared->count; i++)
        require(replay, covered(replay->writes, replay->write_count, declared->ranges[i]),
                "more is declared than written");
}

const char *scenario_replay(const struct scenario *scenario, const struct plan *plan,
                            const struct range_set *declared_writes, uint8_t *ram)
{
    struct replay replay = {.scenario = scenario};

    replay.ram = ram;
    memcpy(replay.pieces, scenario->objects, sizeof scenario->objects);
    replay.pieces[STUB] = scenario->stub;
    replay.pieces[SUPERSEDED] = scenario->superseded;
    for (int piece = 0; piece < PIECE_COUNT; piece++)
        fill(&replay, piece, replay.pieces[piece]);

    enter_work_area(&replay, plan->first_work_area);
    compare(&replay, content(SUPERSEDED), scenario->superseded);
    replay.pieces[SUPERSEDED] = sized(0, 0);
    for (uint32_t i = 0; i < plan->move_count; i++)
        make_move(&replay, &plan->moves[i]);
    edit_params(&replay, plan->places[OBJECT_PARAMS]);
    if (plan->work_area.start != plan->first_work_area.start)
        enter_work_area(&replay, plan->work_area);
    decode(&replay, plan);
    hand_over(&replay, plan);
    compare_writes(&replay, declared_writes);
    return replay.has_lost_byte ? SCENARIO_LOST_BYTE : replay.flaw;
}
