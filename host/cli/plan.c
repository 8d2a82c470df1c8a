/* `piggy plan`: what the stub would do with a layout, by the stub's own planner. */
#include <stdio.h>
#include <stdlib.h>

#include "host/cli/arguments.h"
#include "host/cli/pack_options.h"
#include "host/cli/plan_loader.h"
#include "host/cli/plan_map.h"
#include "host/container/dtb.h"
#include "host/container/input.h"
#include "host/pack/pack.h"
#include "host/util/failure.h"
#include "host/util/text.h"
#include "lib/plan/rom.h"

struct request {
    struct optional load_addr;
    struct loader loader;
    struct pack_request pack;
};

struct dry_run {
    uint32_t load_addr;
    struct loader loader;
    struct warnings warnings;
    struct input input;
    struct packed packed;
    const struct piggy_header *header;
    struct span dtbs; /* what follows the zImage */
    struct findings findings;
    struct handover handover;
    struct layout layout;
    struct range stub_in_file; /* layout.stub too, unless the image runs from ROM */
    struct plan plan;
};

static bool load_image(struct dry_run *run, const char *path, const struct pack_request *request)
{
    const struct found_kernel *found = &run->input.found;
    bool has_pack_options = request->codec || request->text_offset.known ||
                            request->bss_size.known || request->settings.zreladdr.known;

    if (!input_load(&run->input, path, request_strictness(request), &run->warnings))
        return false;
    if (found->piggy && !has_pack_options) {
        run->header = found->piggy;
        run->dtbs = found->dtbs;
        return input_check_dtbs(found);
    }
    if (!pack_zimage(found, &found->kernel, request, &run->warnings, &run->packed))
        return false;
    run->header = (const struct piggy_header *)run->packed.zimage.data;
    run->dtbs = span_from(span_of(run->packed.zimage), format_file_size(run->header));
    text_print(stdout, run->input.name);
    printf(" was packed first, with %s. The plan is for that image.\n\n",
           request_codec(request)->name);
    return true;
}

static bool has_appended_tree(const struct dry_run *run)
{
    return dtb_recognise(run->dtbs) && format_takes_trailing_tree(format_descriptor(run->header));
}

static bool runs_from_rom(const struct dry_run *run)
{
    return format_descriptor(run->header)->flags & FLAG_RUNS_FROM_ROM;
}

static bool survey(struct dry_run *run)
{
    struct scanned_params *appended = &run->findings.appended;

    run->findings.loaders = run->loader.made;
    if (has_appended_tree(run) && (run->loader.made.params.kind != PARAMS_TREE ||
                                   format_prefers_trailing_tree(format_descriptor(run->header)))) {
        if (!(appended->params.data = dtb_copy(run->dtbs)))
            return false;
        uint32_t size =
            tree_scan(appended->params.data, (uint32_t)run->dtbs.size, &appended->index);

        if (!size)
            return failure("%s: the stub cannot use the appended DTB", run->input.name);
        appended->params.kind = PARAMS_TREE;
        appended->params.range = range_at(run->load_addr + format_file_size(run->header), size);
    }
    handover_survey(&run->handover, &run->findings, run->header, run->load_addr, &run->layout);
    run->stub_in_file = run->layout.stub;
    if (runs_from_rom(run))
        rom_note_copy(&run->handover, &run->layout, rom_copy_addr(&run->handover, &run->layout));
    return true;
}

static const char *params_name(const struct params *params)
{
    return params->kind == PARAMS_TREE ? "DTB" : "ATAGs";
}

static const char *object_name(const struct dry_run *run, enum object object)
{
    if (object == OBJECT_PARAMS)
        return params_name(&run->handover.params);
    return object == OBJECT_INITRD ? "initrd" : "payload";
}

static bool check_in_ram(const struct loader *loader, const char *name, struct range range)
{
    struct range_set ram = {0};

    for (uint32_t i = 0; i < loader->banks.count; i++)
        range_set_add(&ram, loader->banks.ranges[i]);
    return !ram.count || range_is_empty(range) || range_set_contains(&ram, range) ||
           failure("%s %08x-%08x is not inside --ram", name, range.start, range.end);
}

/* The stub cannot see these mistakes as such: it would not run, or would find things damaged. */
static bool check_loading(const struct dry_run *run)
{
    const struct loader *loader = &run->loader;
    struct range params = loader->made.params.range;
    uint64_t size = format_file_size(run->header) + (uint64_t)run->dtbs.size;
    struct range file = range_at(run->load_addr, (uint32_t)size);

    if (run->load_addr % 4 != 0 || range_size(file) != size)
        return failure("a zImage at %08x is not word-aligned, or ends past 4 GiB", run->load_addr);
    if (range_overlaps(params, file))
        return failure("%s %08x-%08x overlaps the zImage loaded at %08x-%08x",
                       params_name(&loader->made.params), params.start, params.end, file.start,
                       file.end);
    if (range_overlaps(loader->initrd, file) || range_overlaps(loader->initrd, params))
        return failure("initrd %08x-%08x overlaps the zImage or the DTB", loader->initrd.start,
                       loader->initrd.end);
    return runs_from_rom(run) || (check_in_ram(loader, "zImage", file) &&
                                  check_in_ram(loader, params_name(&loader->made.params), params) &&
                                  check_in_ram(loader, "initrd", loader->initrd));
}

static void add_loaded(struct map *map, const struct dry_run *run)
{
    const struct layout *layout = &run->layout;
    struct range_set reserved = layout->ram;

    for (uint32_t i = 0; i < layout->free.count; i++)
        range_set_remove(&reserved, layout->free.ranges[i]);
    for (uint32_t i = 0; i < reserved.count; i++)
        map_add(map, "reserved", reserved.ranges[i], ALWAYS);
    map_add(map, "reserved", layout->reservation_in_kernel, ALWAYS);
    map_add(map, "stub", run->stub_in_file, AT_ENTRY);
    map_add(map, params_name(&run->handover.superseded), layout->superseded, AT_ENTRY);
    for (enum object object = 0; object < OBJECT_COUNT; object++)
        map_add(map, object_name(run, object), layout->objects[object], AT_ENTRY);
}

static void add_planned(struct map *map, const struct dry_run *run)
{
    const struct layout *layout = &run->layout;
    const struct plan *plan = &run->plan;
    struct range image = range_at(layout->zreladdr, layout->image_size);

    map_add(map, "page tables", (struct range){image.start - FIRST_TABLES_SIZE, image.start},
            AT_HANDOVER);
    map_add(map, "Image", image, WHILE_DECODING | AT_HANDOVER);
    map_add(map, "bss", (struct range){image.end, layout_kernel(layout).end}, AT_HANDOVER);
    map_add(map, "work area", plan->work_area, WHILE_DECODING);
    map_add(map, "workspace", plan->workspace, WHILE_DECODING);
    for (enum object object = 0; object < OBJECT_COUNT; object++)
        map_add(map, object_name(run, object), plan->places[object],
                object == OBJECT_PAYLOAD ? WHILE_DECODING : WHILE_DECODING | AT_HANDOVER);
}

static void print_map(const struct dry_run *run, bool has_plan)
{
    struct map map = {0};

    add_loaded(&map, run);
    if (has_plan)
        add_planned(&map, run);
    map_print(&map, run->layout.has_map ? &run->layout.ram : NULL, has_plan);
    map_free(&map);
    if (!run->layout.has_map)
        puts("Nothing describes RAM, so the stub keeps to the smallest footprint.");
}

static void print_step(const char *verb, const char *name, struct range from, struct range to)
{
    printf("  %-6s %-7s %08x-%08x -> %08x-%08x %10s\n", verb, name, from.start, from.end, to.start,
           to.end, size_text(to).text);
}

static void print_steps(const struct dry_run *run)
{
    const struct layout *layout = &run->layout;
    const struct plan *plan = &run->plan;
    struct range params = plan->places[OBJECT_PARAMS];
    struct range unedited = range_at(params.start, range_size(layout->objects[OBJECT_PARAMS]));

    puts("\nSteps:");
    if (runs_from_rom(run))
        print_step("fetch", "stub", run->stub_in_file, layout->stub);
    print_step("copy", "stub", layout->stub, plan->first_work_area);
    for (const struct move *move = plan->moves; move < plan->moves + plan->move_count; move++)
        print_step("move", object_name(run, move->object), move->from,
                   range_at(move->to, range_size(move->from)));
    if (params.end != unedited.end)
        print_step("edit", object_name(run, OBJECT_PARAMS), unedited, params);
    if (plan->work_area.start != plan->first_work_area.start)
        print_step("copy", "stub", plan->first_work_area, plan->work_area);
    print_step("decode", "payload", plan->places[OBJECT_PAYLOAD],
               range_at(layout->zreladdr, layout->image_size));
}

static void print_writes(const struct dry_run *run)
{
    const struct range everywhere = {0, ADDRESS_LIMIT};
    struct range_set written;

    puts(runs_from_rom(run) ? "\nThe stub writes only to:"
                            : "\nBesides its own stack in the file, the stub writes only to:");
    plan_written(&run->layout, &run->plan, &written);
    if (runs_from_rom(run))
        range_set_add(&written, run->layout.stub);
    while (written.count) {
        struct range_set rest = written;
        struct range lowest =
            range_set_find(&written, range_set_take(&rest, everywhere, 1, 1).start);

        printf("  %08x-%08x %10s\n", lowest.start, lowest.end, size_text(lowest).text);
        range_set_remove(&written, lowest);
    }
}

static bool print_plan(struct dry_run *run)
{
    enum plan_result result = plan_layout(&run->layout, &run->plan);
    const struct range *collision = run->plan.collision;

    print_map(run, result == PLAN_OK);
    if (result != PLAN_OK) {
        fflush(stdout);
        return failure(plan_failure_format(result), collision[0].start, collision[0].end,
                       collision[1].start, collision[1].end);
    }
    print_steps(run);
    print_writes(run);
    return true;
}

static bool run_plan(const char *input_path, void *fields)
{
    const struct request *request = fields;
    struct dry_run run = {.load_addr = request->load_addr.value, .loader = request->loader};

    if (!request->load_addr.known)
        usage_error("plan needs --load, the address at which the zImage starts to run");
    loader_check_options(&run.loader);

    bool done = load_image(&run, input_path, &request->pack) &&
                loader_make_params(&run.loader, has_appended_tree(&run)) && check_loading(&run) &&
                survey(&run) && print_plan(&run);

    warnings_finish(&run.warnings, false);
    free(run.loader.made.params.data);
    free(run.findings.appended.params.data);
    packed_free(&run.packed);
    input_free(&run.input);
    return done;
}

static const struct command_option options[] = {
    {"load", "ADDR", "where the loader puts the zImage", read_number,
     offsetof(struct request, load_addr)},
    {0},
};

static const struct option_group groups[] = {
    {options, 0},
    {loader_options, offsetof(struct request, loader)},
    {codec_options, offsetof(struct request, pack)},
    {kernel_options, offsetof(struct request, pack)},
    {0},
};

const struct command plan_command = {
    .name = "plan",
    .synopsis = "INPUT --ram BASE:SIZE --load ADDR [OPTION]...",
    .summary = "Draw what the stub will move where, or say why it cannot",
    .example = "piggy plan zImage --ram 0x60000000:64M --load 0x60008000 --dtb-at 0x61000000:64K",
    .groups = groups,
    .request_size = sizeof(struct request),
    .run = run_plan,
};
