#include "lib/plan/handover.h"

#include <string.h>

#include "lib/image/part.h"
#include "lib/params/atags.h"

/* Lowmem gives way to a vmalloc area that is larger than this. */
enum { DEFAULT_VMALLOC_SIZE = 240 << 20 };

/* The property bootloader-args without its text: a token, a size, a name and padding. */
enum { LOADER_ARGS_GROWTH = 16 + sizeof "bootloader-args" };

static void read_facts(const struct scanned_params *scanned, uint32_t pivot, struct facts *facts)
{
    *facts = (struct facts){.pivot = pivot};
    if (scanned->params.kind == PARAMS_TREE)
        tree_read(scanned->params.data, &scanned->index, facts);
    if (scanned->params.kind == PARAMS_ATAGS)
        atags_read(scanned->params.data, facts);
}

static void choose_cmdline(struct handover *handover, const struct scanned_params *chosen,
                           const char *own, const struct descriptor *descriptor)
{
    struct cmdline *cmdline = &handover->cmdline;
    const char *merged = handover->merged.cmdline;
    uint32_t flags = descriptor->flags;

    if (!own)
        own = "";
    cmdline->loader = merged ? merged : own;
    cmdline->packed = format_cmdline(descriptor);
    cmdline->keeps_named = flags & FLAG_KEEP_NAMED_ARGUMENTS;
    cmdline->names = format_argument_names(descriptor);
    /* What is worth keeping of a loader's line says nothing about an appended tree's own. */
    if (cmdline->keeps_named && handover->is_appended && !merged)
        cmdline->names = "";
    if (flags & FLAG_IGNORE_LOADER_CMDLINE)
        cmdline->loader = "";
    else if (merged)
        merge_lines(&handover->joined, cmdline, chosen->params.data, chosen->index.chosen, flags);
    if (flags & FLAG_CMDLINE_IS_FALLBACK && (*cmdline->loader || (handover->joined.own && *own)))
        cmdline->packed = "";
    handover->rewrites_cmdline =
        *cmdline->packed || merged || (*own && (*cmdline->names || cmdline->loader != own));
}

static enum base_rule base_rule(const struct handover *handover, const struct facts *facts,
                                uint32_t flags)
{
    if (handover->params.kind != PARAMS_TREE)
        return BASE_FROM_LOAD_ADDRESS;
    if (handover->is_appended || flags & FLAG_OLD_BASE_RULE)
        return BASE_NEAR_RAM;
    return facts->banks_are_clipped ? BASE_AT_START_OF_RAM : BASE_INSIDE_RAM;
}

/* Chooses the base again, from the RAM that is left without the tree's no-map regions. */
PART(appended_tree)
static void avoid_reserved_base(const struct scanned_params *tree, const struct range_set *banks,
                                const struct piggy_header *header, struct layout *layout)
{
    layout->zreladdr = ADDRESS_LIMIT; /* no reservation gives way to a kernel that is nowhere */
    tree_reserve(&tree->params, &tree->index, layout);
    layout_place_kernel(layout, header, &layout->ram, BASE_NEAR_RAM);
    layout_set_ram(layout, banks);
}

/*
 * A kernel's board file may replace the memory tags, so those of a loader can be nonsense and yet
 * do no harm. They show that they are by leaving out the zImage or the kernel's start.
 */
static bool tags_misdescribe_ram(const struct layout *layout, uint32_t flags)
{
    return !range_set_contains(&layout->ram, layout_kernel(layout)) &&
           !(range_set_find(&layout->ram, layout->zreladdr).end &&
             (flags & FLAG_RUNS_FROM_ROM || range_set_find(&layout->ram, layout->stub.start).end));
}

static void start_layout(struct handover *handover, const struct findings *found,
                         const struct scanned_params *chosen, const struct piggy_header *header,
                         uint32_t load_addr, struct layout *layout)
{
    const struct descriptor *descriptor = format_descriptor(header);
    uint32_t flags = descriptor->flags, pivot = layout_default_base(header, load_addr);
    bool has_atags = handover->params.kind == PARAMS_ATAGS;
    struct facts facts;

    read_facts(chosen, pivot, &facts);
    /* Like Linux's wrapper, leave a tree as it is if it might outgrow what the kernel maps. */
    if (handover->is_appended &&
        chosen->index.packed_size < MAX_TREE_SIZE - TREE_EDIT_GROWTH - CMDLINE_BUFFER_SIZE) {
        read_facts(&found->loaders, pivot, &handover->merged);
        merge_facts(&handover->merged, handover->superseded.kind, &facts, flags);
    }
    handover->drops_banks = has_atags && flags & FLAG_IGNORE_LOADER_MEMORY;
    choose_cmdline(handover, chosen, facts.cmdline, descriptor);
    layout_start(layout, header, load_addr, &facts.banks, base_rule(handover, &facts, flags));
    if (handover->is_appended)
        avoid_reserved_base(chosen, &facts.banks, header, layout);
    if (handover->drops_banks || (has_atags && tags_misdescribe_ram(layout, flags))) {
        facts.banks.count = 0;
        layout_set_ram(layout, &facts.banks);
    }
    layout->objects[OBJECT_INITRD] = facts.initrd;
}

/*
 * The kernel reads the command line last, so that has the last word. Returns whether the initrd
 * lies in RAM that `mem=` takes away.
 */
static bool apply_cmdline(struct handover *handover, struct layout *layout, uint32_t flags)
{
    struct cmdline_memory memory;
    struct range *initrd = &layout->objects[OBJECT_INITRD];

    struct cmdline heeded = handover->cmdline;
    const char *own = handover->joined.own;

    /* The packed line still counts: with it, users repeat what the kernel's own says. */
    if (flags & FLAG_KERNEL_FORCES_CMDLINE)
        heeded.loader = own = "";
    cmdline_read_after(own, &heeded, layout->base, &memory);
    if (memory.vmalloc_size > DEFAULT_VMALLOC_SIZE && memory.vmalloc_size <= layout->lowmem_size)
        layout->lowmem_size -= memory.vmalloc_size - DEFAULT_VMALLOC_SIZE;
    handover->cmdline_names_initrd = !range_is_empty(memory.initrd);
    if (handover->cmdline_names_initrd)
        *initrd = memory.initrd;
    if (!memory.banks.count)
        return false;
    bool was_in_ram = layout->has_map && range_set_contains(&layout->ram, *initrd);

    layout_set_ram(layout, &memory.banks);
    return was_in_ram && !range_set_contains(&layout->ram, *initrd);
}

/*
 * A range that leaves RAM, or that the loader put something else in, is stale: kexec passes on the
 * last boot's, and some trees have one built in. It is passed on as it is, for the kernel to judge.
 * `initrd=` often gives a generous size, so there an overlap means nothing.
 */
static void disregard_stale_initrd(const struct handover *handover, struct layout *layout,
                                   bool is_cut_off)
{
    struct range *initrd = &layout->objects[OBJECT_INITRD];
    struct range file = {layout->stub.start, layout->objects[OBJECT_PAYLOAD].end};
    struct range unharmed = *initrd;
    bool is_overwritten = range_overlaps(*initrd, handover->params.range);

    if (range_overlaps(*initrd, file)) {
        is_overwritten = true;
        unharmed.end = file.start;
    }
    if ((is_cut_off || range_set_contains(&layout->ram, *initrd)) &&
        (handover->cmdline_names_initrd || !is_overwritten))
        return;
    /* The kernel may yet find an archive at its start. */
    if (range_set_contains(&layout->free, unharmed) &&
        !range_overlaps(*initrd, layout_kernel(layout)))
        range_set_remove(&layout->free, unharmed);
    *initrd = (struct range){0, 0};
}

static void allow_for_growth(const struct handover *handover, const struct tree_index *index,
                             struct layout *layout)
{
    const struct facts *merged = &handover->merged;
    uint32_t growth = cmdline_size_bound(&handover->cmdline) +
                      (handover->params.kind == PARAMS_TREE ? index->growth : ATAGS_GROWTH);

    if (handover->joined.own)
        growth += CMDLINE_BUFFER_SIZE + LOADER_ARGS_GROWTH;
    if (handover->rewrites_cmdline || merged->banks.count || merged->has_initrd ||
        merged->has_serial) {
        layout->params_growth = growth;
        growth = 0;
    }
    if (handover->cmdline_names_initrd)
        layout->params_growth_if_initrd_moves = growth + CMDLINE_INITRD_GROWTH;
}

PART(trace)
static void allow_for_trace(const struct handover *handover, const struct tree_index *index,
                            const struct piggy_header *header, struct layout *layout)
{
    if (handover->params.kind == PARAMS_TREE && format_traces_into_tree(format_descriptor(header)))
        layout->params_growth += index->growth + TRACE_TEXT_SIZE;
}

void handover_survey(struct handover *handover, const struct findings *found,
                     const struct piggy_header *header, uint32_t load_addr, struct layout *layout)
{
    const struct scanned_params *chosen = &found->loaders;

    handover->is_appended = found->appended.params.kind == PARAMS_TREE;
    if (handover->is_appended) {
        chosen = &found->appended;
        handover->superseded = found->loaders.params;
    }
    handover->params = chosen->params;
    start_layout(handover, found, chosen, header, load_addr, layout);
    layout->objects[OBJECT_PARAMS] = handover->params.range;
    layout->superseded = handover->superseded.range;
    layout->params_should_leave = handover->is_appended;
    if (handover->params.kind != PARAMS_TREE)
        layout->params_alignment = ATAGS_ALIGNMENT;

    bool initrd_is_cut_off = apply_cmdline(handover, layout, format_descriptor(header)->flags);

    if (handover->params.kind == PARAMS_TREE)
        tree_reserve(&handover->params, &chosen->index, layout);
    if (handover->superseded.kind == PARAMS_TREE)
        tree_reserve(&handover->superseded, &found->loaders.index, layout);
    disregard_stale_initrd(handover, layout, initrd_is_cut_off);
    allow_for_growth(handover, &chosen->index, layout);
    allow_for_trace(handover, &chosen->index, header, layout);
}

void handover_save_cmdline(struct handover *handover, const struct layout *layout,
                           const struct plan *plan, char *buffer)
{
    struct range initrd = plan->places[OBJECT_INITRD];

    if (!handover->cmdline_names_initrd || initrd.start == layout->objects[OBJECT_INITRD].start)
        initrd = (struct range){0, 0};
    handover->rewrites_cmdline |= !range_is_empty(initrd);
    if (handover->rewrites_cmdline &&
        !(handover->joined.own
              ? merge_write_line(&handover->joined, &handover->cmdline, initrd, buffer)
              : cmdline_write(&handover->cmdline, initrd, buffer))) {
        handover->merged.has_initrd = true;
        handover->merged.initrd = layout->objects[OBJECT_INITRD];
    }
}

bool handover_leaves_stale_tree(const struct handover *handover, const struct move *move)
{
    return handover->is_appended && move->from.start == handover->params.range.start &&
           !range_overlaps(range_at(move->from.start, TREE_ALIGNMENT),
                           range_at(move->to, range_size(move->from)));
}

bool handover_edit(struct handover *handover, const struct layout *layout, const struct plan *plan,
                   void *data, const char *saved_cmdline)
{
    struct params *params = &handover->params;
    struct edits edits = {
        .cmdline = handover->rewrites_cmdline ? saved_cmdline : NULL,
        .merged = &handover->merged,
        .drop_banks = handover->drops_banks,
        .old_initrd = layout->objects[OBJECT_INITRD],
        .initrd = plan->places[OBJECT_INITRD],
        .add_initrd = handover->merged.has_initrd,
        .old_params_range = params->range,
    };

    if (handover->joined.loader_args)
        edits.loader_args = saved_cmdline + strlen(saved_cmdline) + 1;
    /* The plan may be for another range: this one can be stale, or overruled by `initrd=`. */
    if (edits.add_initrd) {
        struct range given = handover->merged.initrd;
        uint32_t distance =
            given.start == edits.old_initrd.start ? edits.initrd.start - given.start : 0;

        edits.initrd = (struct range){given.start + distance, given.end + distance};
        if (!distance)
            edits.old_initrd = edits.initrd;
    }
    params->data = data;
    params->range = plan->places[OBJECT_PARAMS];
    if (params->kind == PARAMS_TREE)
        return tree_edit(params, &edits) &&
               (range_size(params->range) == range_size(edits.old_params_range) ||
                tree_pack(data, range_size(edits.old_params_range)));
    if (params->kind == PARAMS_NONE && edits.cmdline) {
        atags_create(data, layout->base);
        params->kind = PARAMS_ATAGS;
    }
    if (params->kind == PARAMS_ATAGS)
        atags_edit(data, &edits);
    return true;
}
