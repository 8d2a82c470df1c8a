#include "lib/plan/handover.h"

#include "lib/params/atags.h"

/* With the usual 3G/1G split, lowmem and the vmalloc area share this much. */
enum { KERNEL_SPACE_SIZE = 1008 << 20, DEFAULT_VMALLOC_SIZE = 240 << 20 };

static void read_facts(const struct scanned_params *scanned, struct facts *facts)
{
    *facts = (struct facts){0};
    if (scanned->params.kind == PARAMS_TREE)
        tree_read(scanned->params.data, &scanned->index, facts);
    if (scanned->params.kind == PARAMS_ATAGS)
        atags_read(scanned->params.data, facts);
}

/* Leaves in handover->merged only the banks and the initrd that replace those of the params. */
static void merge_facts(struct handover *handover, struct facts *facts, uint32_t flags)
{
    struct facts *merged = &handover->merged;

    if (flags & FLAG_IGNORE_LOADER_MEMORY) {
        merged->banks.count = 0;
        handover->drops_banks = handover->params.kind == PARAMS_ATAGS;
        if (handover->drops_banks)
            facts->banks.count = 0;
    }
    /* Whoever appends a tree over the loader's wants its memory, if it describes any. */
    if (handover->superseded.kind == PARAMS_TREE && facts->banks.count)
        merged->banks.count = 0;
    if (merged->banks.count)
        facts->banks = merged->banks;
    handover->adds_initrd = !range_is_empty(merged->initrd);
    if (handover->adds_initrd)
        facts->initrd = merged->initrd;
}

static void choose_cmdline(struct handover *handover, const char *own,
                           const struct descriptor *descriptor)
{
    struct cmdline *cmdline = &handover->cmdline;
    const char *merged = handover->merged.cmdline;
    uint32_t flags = descriptor->flags;

    if (!own)
        own = "";
    cmdline->loader = merged && *merged ? merged : own;
    cmdline->packed = format_cmdline(descriptor);
    cmdline->dropped = format_dropped_arguments(descriptor);
    if (flags & FLAG_CMDLINE_IS_FALLBACK && *cmdline->loader)
        cmdline->packed = "";
    if (flags & FLAG_IGNORE_LOADER_CMDLINE)
        cmdline->loader = "";
    handover->rewrites_cmdline = *cmdline->packed ||
                                 (*own && (*cmdline->dropped || cmdline->loader != own)) ||
                                 (!*own && *cmdline->loader);
}

static enum base_rule base_rule(const struct handover *handover, const struct facts *facts)
{
    if (handover->is_appended || handover->params.kind != PARAMS_TREE)
        return BASE_FROM_LOAD_ADDRESS;
    return facts->banks_are_clipped ? BASE_AT_START_OF_RAM : BASE_INSIDE_RAM;
}

/* The kernel reads the command line last, so that has the last word. */
static void apply_cmdline(struct handover *handover, struct layout *layout)
{
    struct cmdline_memory memory;
    struct range *initrd = &layout->objects[OBJECT_INITRD];

    cmdline_read(&handover->cmdline, layout->base, &memory);
    if (memory.banks.count)
        layout_set_ram(layout, &memory.banks);
    /* A larger area than lowmem's usual size means another split, which we cannot see. */
    if (memory.vmalloc_size > DEFAULT_VMALLOC_SIZE && memory.vmalloc_size <= DEFAULT_LOWMEM_SIZE)
        layout->lowmem_size = KERNEL_SPACE_SIZE - memory.vmalloc_size;
    handover->cmdline_names_initrd = !range_is_empty(memory.initrd);
    if (handover->cmdline_names_initrd) {
        layout->initrd_end_is_loose = true;
        *initrd = memory.initrd;
    }
}

static void allow_for_growth(const struct handover *handover, const struct tree_index *index,
                             struct layout *layout)
{
    uint32_t growth = cmdline_size_bound(&handover->cmdline) +
                      (handover->params.kind == PARAMS_TREE ? index->growth : ATAGS_GROWTH);

    if (handover->is_appended || handover->rewrites_cmdline) {
        layout->params_growth = growth;
        growth = 0;
    }
    if (handover->cmdline_names_initrd)
        layout->params_growth_if_initrd_moves = growth + CMDLINE_INITRD_GROWTH;
}

static void start_layout(struct handover *handover, const struct scanned_params *chosen,
                         const struct piggy_header *header, uint32_t load_addr,
                         struct layout *layout)
{
    const struct descriptor *descriptor = format_descriptor(header);
    struct facts facts;

    read_facts(chosen, &facts);
    merge_facts(handover, &facts, descriptor->flags);
    choose_cmdline(handover, facts.cmdline, descriptor);
    layout_start(layout, header, load_addr, &facts.banks, base_rule(handover, &facts));
    layout->objects[OBJECT_INITRD] = facts.initrd;
}

void handover_survey(struct handover *handover, const struct findings *found,
                     const struct piggy_header *header, uint32_t load_addr, struct layout *layout)
{
    const struct scanned_params *chosen = &found->loaders;

    handover->is_appended = found->appended.params.kind == PARAMS_TREE;
    if (handover->is_appended) {
        chosen = &found->appended;
        handover->superseded = found->loaders.params;
        read_facts(&found->loaders, &handover->merged);
    }
    handover->params = chosen->params;
    start_layout(handover, chosen, header, load_addr, layout);
    layout->objects[OBJECT_PARAMS] = handover->params.range;
    layout->superseded = handover->superseded.range;
    if (handover->params.kind != PARAMS_TREE)
        layout->params_alignment = ATAGS_ALIGNMENT;
    apply_cmdline(handover, layout);
    if (handover->params.kind == PARAMS_TREE)
        tree_reserve(&handover->params, &chosen->index, layout);
    if (handover->superseded.kind == PARAMS_TREE)
        tree_reserve(&handover->superseded, &found->loaders.index, layout);
    allow_for_growth(handover, &chosen->index, layout);
}

void handover_save_cmdline(struct handover *handover, const struct layout *layout,
                           const struct plan *plan, char *buffer)
{
    struct range initrd = plan->places[OBJECT_INITRD];

    if (!handover->cmdline_names_initrd || initrd.start == layout->objects[OBJECT_INITRD].start)
        initrd = (struct range){0, 0};
    handover->rewrites_cmdline |= !range_is_empty(initrd);
    if (handover->rewrites_cmdline)
        cmdline_write(&handover->cmdline, initrd, buffer);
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
    struct range initrd = layout->objects[OBJECT_INITRD];
    const struct edits edits = {
        .cmdline = handover->rewrites_cmdline ? saved_cmdline : NULL,
        .merged = &handover->merged,
        .drop_banks = handover->drops_banks,
        .old_initrd = initrd,
        .initrd = range_is_empty(initrd) ? initrd : plan->places[OBJECT_INITRD],
        .add_initrd = handover->adds_initrd,
        .old_params_range = params->range,
    };

    params->data = data;
    params->range = plan->places[OBJECT_PARAMS];
    if (params->kind == PARAMS_TREE)
        return tree_edit(params, &edits);
    if (params->kind == PARAMS_NONE && edits.cmdline) {
        atags_create(data, layout->base);
        params->kind = PARAMS_ATAGS;
    }
    if (params->kind == PARAMS_ATAGS)
        atags_edit(data, &edits);
    return true;
}
