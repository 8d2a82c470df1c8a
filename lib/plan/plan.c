#include "lib/plan/plan.h"

#include "lib/codec/codec.h"

/* Ways to try harder. Counting upwards tries the cheapest first. */
enum effort {
    REUSE_SOURCES = 1 << 0, /* place things where others have yet to leave */
    INITRD_FIRST = 1 << 1,
    EVICT_PARAMS = 1 << 2, /* move it although it could stay */
    EVICT_PAYLOAD = 1 << 3,
    EVICT_INITRD = 1 << 4,
    EFFORTS = 1 << 5,
};

enum { CACHE_LINE_BYTES = 64 };

struct attempt {
    const struct layout *layout;
    struct plan *plan;
    struct range_set space;
    struct range bounds; /* nothing is placed below the kernel: firmware may live there */
    bool failed;
};

static struct range pages(struct range range)
{
    return range_rounded(range, PAGE_BYTES);
}

static struct range lowmem(const struct layout *layout)
{
    return range_at(layout->base, layout->lowmem_size);
}

/* Whether Linux will find `range` whole and within its reach. */
static bool survives_handover(const struct layout *layout, struct range range)
{
    struct range kernel = layout_kernel(layout);

    kernel.start = kernel.start > FIRST_TABLES_SIZE ? kernel.start - FIRST_TABLES_SIZE : 0;
    return !range_overlaps(range, kernel) && range_contains(lowmem(layout), range) &&
           range_set_contains(&layout->ram, range);
}

/* The lowest address from which the payload is read before the output reaches it. */
static uint32_t in_place_addr(const struct layout *layout)
{
    return address_add(layout->zreladdr, layout->lead + DECODE_SLACK);
}

static bool payload_may_stay(const struct layout *layout)
{
    struct range payload = layout->objects[OBJECT_PAYLOAD];
    /* RAM may end with the payload's last section, and the decoder reads a little further. */
    bool slack_is_readable = (-payload.end & (SECTION_BYTES - 1)) >= DECODE_SLACK ||
                             range_set_contains(&layout->ram, range_at(payload.end, DECODE_SLACK));

    return slack_is_readable &&
           (payload.end <= layout->zreladdr || payload.start >= in_place_addr(layout));
}

/* The kernel maps two sections for the params, from the one that they start in. */
static bool params_may_stay(const struct attempt *attempt, uint32_t size)
{
    const struct layout *layout = attempt->layout;
    const struct range *places = attempt->plan->places;
    struct range params = layout->objects[OBJECT_PARAMS];
    struct range place = range_at(params.start, size);
    struct range growth = {params.end, place.end};

    return !range_is_empty(params) && params.start != 0 &&
           !(params.start & (layout->params_alignment - 1)) && survives_handover(layout, place) &&
           params.start % SECTION_BYTES + size <= 2 * SECTION_BYTES &&
           !range_overlaps(place, pages(places[OBJECT_INITRD])) &&
           (range_is_empty(growth) ||
            (range_set_contains(&layout->free, growth) && growth.end <= attempt->bounds.end &&
             !range_overlaps(growth, places[OBJECT_PAYLOAD])));
}

static struct range take(struct attempt *attempt, struct range bounds, uint32_t size,
                         uint32_t alignment)
{
    struct range place = range_set_take(&attempt->space, bounds, size, alignment);

    attempt->failed |= range_size(place) != size;
    return place;
}

/* For what the kernel will read. The rest may lie in the bss, which is free until handover. */
static struct range take_lasting(struct attempt *attempt, uint32_t size, uint32_t alignment)
{
    const struct layout *layout = attempt->layout;

    return take(attempt, (struct range){layout_kernel(layout).end, lowmem(layout).end}, size,
                alignment);
}

static void place_initrd(struct attempt *attempt)
{
    struct range initrd = attempt->layout->objects[OBJECT_INITRD];
    struct range *place = &attempt->plan->places[OBJECT_INITRD];

    if (range_size(*place) == range_size(initrd))
        return;
    /* Linux wants whole pages for it. The same offset in the page keeps the copy aligned. */
    *place = take_lasting(attempt, range_size(pages(initrd)), PAGE_BYTES);
    *place = range_at(place->start + initrd.start % PAGE_BYTES, range_size(initrd));
}

/* All free RAM but the places chosen so far. */
static void reset_space(struct attempt *attempt)
{
    const struct range *places = attempt->plan->places;

    attempt->space = attempt->layout->free;
    range_set_remove(&attempt->space, (struct range){0, attempt->bounds.start});
    range_set_remove(&attempt->space, (struct range){attempt->bounds.end, ADDRESS_LIMIT});
    range_set_remove(&attempt->space, places[OBJECT_PARAMS]);
    range_set_remove(&attempt->space, pages(places[OBJECT_INITRD]));
    range_set_remove(&attempt->space, places[OBJECT_PAYLOAD]);
}

static void remove_sources(struct range_set *set, const struct layout *layout)
{
    range_set_remove(set, layout->stub);
    range_set_remove(set, layout->superseded);
    for (int object = 0; object < OBJECT_COUNT; object++)
        range_set_remove(set, layout->objects[object]);
}

static void choose_places(struct attempt *attempt, unsigned effort)
{
    const struct layout *layout = attempt->layout;
    struct plan *plan = attempt->plan;
    struct range initrd = layout->objects[OBJECT_INITRD];
    struct range payload = layout->objects[OBJECT_PAYLOAD];
    uint32_t params_size = range_size(layout->objects[OBJECT_PARAMS]) + layout->params_growth;

    if (!(effort & EVICT_INITRD) && survives_handover(layout, pages(initrd)))
        plan->places[OBJECT_INITRD] = initrd;
    else if (!range_is_empty(initrd))
        params_size += layout->params_growth_if_initrd_moves;
    if (!(effort & EVICT_PAYLOAD) && payload_may_stay(layout))
        plan->places[OBJECT_PAYLOAD] = payload;
    if (!(effort & EVICT_PARAMS) && params_may_stay(attempt, params_size))
        plan->places[OBJECT_PARAMS] = range_at(layout->objects[OBJECT_PARAMS].start, params_size);

    reset_space(attempt);
    if (range_is_empty(plan->places[OBJECT_PAYLOAD])) {
        struct range place = take(attempt, (struct range){in_place_addr(layout), ADDRESS_LIMIT},
                                  range_size(payload) + DECODE_SLACK, CACHE_LINE_BYTES);

        plan->places[OBJECT_PAYLOAD] = range_at(place.start, range_size(payload));
    }
    range_set_remove(&attempt->space, layout_output(layout));
    if (!(effort & REUSE_SOURCES))
        remove_sources(&attempt->space, layout);
    if (effort & INITRD_FIRST)
        place_initrd(attempt);
    plan->work_area = take(attempt, attempt->bounds, layout->work_area_size, WORK_AREA_ALIGNMENT);
    plan->workspace = take(attempt, attempt->bounds, layout->workspace_size, WORKSPACE_ALIGNMENT);
    place_initrd(attempt);
    if (range_size(plan->places[OBJECT_PARAMS]) != params_size)
        plan->places[OBJECT_PARAMS] = take_lasting(
            attempt, params_size, params_size > SECTION_BYTES ? SECTION_BYTES : TREE_ALIGNMENT);
}

/* It must be free for as long as the moves last, as the Image's place is. */
static void choose_first_work_area(struct attempt *attempt)
{
    struct plan *plan = attempt->plan;

    reset_space(attempt);
    remove_sources(&attempt->space, attempt->layout);
    bool is_free_now = range_set_contains(&attempt->space, plan->work_area);

    range_set_remove(&attempt->space, plan->work_area);
    plan->first_work_area = is_free_now ? plan->work_area
                                        : take(attempt, attempt->bounds,
                                               range_size(plan->work_area), WORK_AREA_ALIGNMENT);
}

static bool is_blocked(const struct plan *plan, const struct range waiting[], int object)
{
    for (int other = 0; other < OBJECT_COUNT; other++) {
        if (other != object && range_overlaps(plan->places[object], waiting[other]))
            return true;
    }
    return false;
}

static void add_move(struct plan *plan, int object, struct range from, uint32_t to)
{
    plan->moves[plan->move_count++] = (struct move){(enum object)object, from, to};
}

/* Breaks a cycle of objects that wait for each other, by setting one of them aside. */
static bool park_one(struct attempt *attempt, struct range waiting[])
{
    for (int object = 0; object < OBJECT_COUNT; object++) {
        struct range from = waiting[object];
        uint32_t offset = from.start % sizeof(uint32_t);

        if (range_is_empty(from) || from.start != attempt->layout->objects[object].start)
            continue;
        /* It may slide over its own old place, and use those that others have left. */
        reset_space(attempt);
        range_set_remove(&attempt->space, attempt->plan->first_work_area);
        for (int other = 0; other < OBJECT_COUNT; other++) {
            if (other != object)
                range_set_remove(&attempt->space, waiting[other]);
        }
        struct range spot = range_set_take(&attempt->space, attempt->bounds,
                                           offset + range_size(from), sizeof(uint32_t));
        if (range_is_empty(spot) || spot.start + offset == from.start)
            continue;
        waiting[object] = (struct range){spot.start + offset, spot.end};
        add_move(attempt->plan, object, from, waiting[object].start);
        return true;
    }
    return false;
}

static bool order_moves(struct attempt *attempt)
{
    struct plan *plan = attempt->plan;
    struct range waiting[OBJECT_COUNT];

    for (int object = 0; object < OBJECT_COUNT; object++) {
        waiting[object] = attempt->layout->objects[object];
        if (waiting[object].start == plan->places[object].start)
            waiting[object].end = 0;
    }
    for (;;) {
        bool any_moved = false, any_blocked = false;

        for (int object = 0; object < OBJECT_COUNT; object++) {
            if (range_is_empty(waiting[object]))
                continue;
            if (is_blocked(plan, waiting, object)) {
                any_blocked = true;
                continue;
            }
            add_move(plan, object, waiting[object], plan->places[object].start);
            waiting[object].end = 0;
            any_moved = true;
        }
        if (!any_blocked)
            return true;
        if (!any_moved && !park_one(attempt, waiting))
            return false;
    }
}

static bool plan_below(const struct layout *layout, struct plan *plan, uint32_t limit)
{
    struct attempt attempt;

    attempt.layout = layout;
    attempt.plan = plan;
    attempt.bounds = (struct range){layout->zreladdr, limit};
    for (unsigned effort = 0; effort < EFFORTS; effort++) {
        *plan = (struct plan){0};
        attempt.failed = false;
        choose_places(&attempt, layout->params_should_leave ? effort ^ EVICT_PARAMS : effort);
        if (attempt.failed)
            continue;
        choose_first_work_area(&attempt);
        if (!attempt.failed && order_moves(&attempt))
            return true;
    }
    return false;
}

/* Without a map, RAM is only known to reach as far as the kernel and what the loader wrote. */
static uint32_t known_end_of_ram(const struct layout *layout)
{
    uint32_t end = layout_kernel(layout).end;

    for (int object = 0; object < OBJECT_COUNT; object++) {
        if (layout->objects[object].end > end)
            end = layout->objects[object].end;
    }
    return end;
}

static enum plan_result collide(struct plan *plan, enum plan_result result, struct range a,
                                struct range b)
{
    plan->collision[0] = a;
    plan->collision[1] = b;
    return result;
}

enum plan_result plan_layout(const struct layout *layout, struct plan *plan)
{
    struct range kernel = layout_kernel(layout);
    struct range ram = range_set_find(&layout->ram, kernel.start);

    if (!range_contains(ram, kernel) || kernel.end == ADDRESS_LIMIT)
        return collide(plan, PLAN_KERNEL_OUTSIDE_RAM, kernel,
                       ram.end || !layout->ram.count ? ram : layout->ram.ranges[0]);
    if ((!layout->has_map && plan_below(layout, plan, known_end_of_ram(layout))) ||
        plan_below(layout, plan, ADDRESS_LIMIT))
        return PLAN_OK;
    return collide(plan, PLAN_NO_ROOM, kernel, ram);
}

const char *plan_failure_format(enum plan_result result)
{
    return result == PLAN_KERNEL_OUTSIDE_RAM
               ? "no room: kernel %08x-%08x does not fit in RAM %08x-%08x"
               : "no room for DTB, initrd and decoder beside kernel %08x-%08x in RAM %08x-%08x";
}

void plan_written(const struct layout *layout, const struct plan *plan, struct range_set *written)
{
    struct range params = layout->objects[OBJECT_PARAMS];

    written->count = 0;
    range_set_add(written, plan->first_work_area);
    range_set_add(written, plan->work_area);
    range_set_add(written, plan->workspace);
    range_set_add(written, layout_output(layout));
    range_set_add(written, plan->places[OBJECT_PARAMS]);
    /* The header of an appended tree is wiped once the tree has left, unless it is in ROM. */
    if (params.start == layout->stub.end + range_size(layout->objects[OBJECT_PAYLOAD]))
        range_set_add(written, range_at(params.start, TREE_ALIGNMENT));
    for (uint32_t i = 0; i < plan->move_count; i++)
        range_set_add(written, range_at(plan->moves[i].to, range_size(plan->moves[i].from)));
}
