/*
 * What the stub does with device trees, ATAG lists and command lines. The input is the descriptor's
 * flags in 8 bits, the size of the loader's params in 16, those params, and an appended tree.
 */
#include <stdlib.h>
#include <string.h>

#include "host/util/bytes.h"
#include "lib/params/atags.h"
#include "lib/plan/handover.h"

enum { PARAMS_OFFSET = 3, LOAD_ADDR = 0x60010000, LOADER_ADDR = 0x60100000 };
enum { PAYLOAD_OFFSET = 0x8000, FILE_SIZE = 0x20000 };

static const struct piggy_header *header_with(uint32_t flags)
{
    static const char strings[] = "packed=1\0root a";
    static uint32_t file[PAYLOAD_OFFSET / sizeof(uint32_t)];
    struct piggy_header *header = (struct piggy_header *)file;
    struct descriptor *descriptor = (struct descriptor *)(header + 1);

    *header = (struct piggy_header){.zimage.end = FILE_SIZE,
                                    .size = {.bss_size = 0x10000, .text_offset = 0x8000},
                                    .piggy.descriptor_offset = sizeof *header};
    *descriptor = (struct descriptor){.flags = flags & ~(uint32_t)FLAG_FIXED_ZRELADDR,
                                      .payload_offset = PAYLOAD_OFFSET,
                                      .stream_size = FILE_SIZE - PAYLOAD_OFFSET,
                                      .image_size = 0x100000,
                                      .lead = 0xf0000};
    memcpy(descriptor + 1, strings, sizeof strings);
    return header;
}

/* Copies params that the stub would accept to a buffer of their own size. */
static struct params find_params(struct span data, uint32_t addr, struct tree_index *index)
{
    struct params params = {0};
    uint32_t limit = (uint32_t)data.size;
    uint32_t size = 0;
    struct uart console;

    if (limit < TREE_HEADER_SIZE)
        return params;

    void *copy = memcpy(allocate(limit, 1), data.data, limit);
    if (tree_is_likely(copy) && (size = tree_scan(copy, limit, index)))
        params.kind = PARAMS_TREE;
    else if (atags_are_likely(copy) && (size = atags_size(copy, limit)))
        params.kind = PARAMS_ATAGS;
    if (size) {
        params.data = memcpy(allocate(size, 1), copy, size);
        params.range = range_at(addr, size);
    }
    if (params.kind == PARAMS_TREE)
        uart_of_tree(&console, params.data);
    free(copy);
    return params;
}

/* Edits within the place that the plan gave, and must leave params that can still be read. */
static void edit(struct handover *handover, const struct layout *layout, const struct plan *plan)
{
    uint32_t room = range_size(plan->places[OBJECT_PARAMS]);
    char *cmdline = allocate(CMDLINE_BUFFER_SIZE, 1);
    void *moved = allocate(room, 1);
    struct tree_index index;

    handover_save_cmdline(handover, layout, plan, cmdline);
    if (handover->params.data)
        memcpy(moved, handover->params.data, range_size(handover->params.range));
    if (handover_edit(handover, layout, plan, moved, cmdline) &&
        ((handover->params.kind == PARAMS_TREE && !tree_scan(moved, room, &index)) ||
         (handover->params.kind == PARAMS_ATAGS && !atags_size(moved, room))))
        abort();
    free(moved);
    free(cmdline);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    struct span blobs = span_from(input, PARAMS_OFFSET);
    size_t loader_size = span_le16(input, 1);
    /* The last byte doubles as the flags on merging. */
    uint32_t flags = size ? data[0] | (uint32_t)data[size - 1] << 8 : 0;
    struct findings found = {0};
    struct handover handover = {0};
    struct layout layout;
    struct plan plan;

    found.loaders.params =
        find_params(span_slice(blobs, 0, loader_size), LOADER_ADDR, &found.loaders.index);
    found.appended.params =
        find_params(span_from(blobs, loader_size), LOAD_ADDR + FILE_SIZE, &found.appended.index);
    handover_survey(&handover, &found, header_with(flags), LOAD_ADDR, &layout);
    if (plan_layout(&layout, &plan) == PLAN_OK)
        edit(&handover, &layout, &plan);
    free(found.appended.params.data);
    free(found.loaders.params.data);
    return 0;
}
