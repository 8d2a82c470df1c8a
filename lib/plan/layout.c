#include "lib/plan/layout.h"

#include "lib/codec/codec.h"
#include "lib/image/overlay.h"

enum { BSS_ALIGNMENT = 64 };

uint32_t layout_default_base(const struct piggy_header *header, uint32_t load_addr)
{
    const struct descriptor *descriptor = format_descriptor(header);

    return descriptor->flags & FLAG_FIXED_ZRELADDR ? descriptor->zreladdr - header->size.text_offset
                                                   : load_addr & -(uint32_t)LOAD_WINDOW;
}

static bool holds(const struct range_set *banks, uint32_t addr)
{
    return range_set_find(banks, addr).end != 0;
}

void layout_place_kernel(struct layout *layout, const struct piggy_header *header,
                         const struct range_set *banks, enum base_rule rule)
{
    uint32_t base = layout_default_base(header, layout->stub.start);
    uint32_t text_offset = header->size.text_offset;
    bool stays = rule == BASE_FROM_LOAD_ADDRESS || !banks->count ||
                 format_descriptor(header)->flags & FLAG_FIXED_ZRELADDR ||
                 (rule != BASE_AT_START_OF_RAM && holds(banks, base)) ||
                 (rule == BASE_NEAR_RAM &&
                  (holds(banks, base + text_offset) || !holds(banks, layout->stub.start)));

    if (!stays) {
        uint32_t floor = rule == BASE_NEAR_RAM ? base : 0;

        base = ADDRESS_LIMIT;
        for (uint32_t i = 0; i < banks->count; i++) {
            if (banks->ranges[i].start >= floor && banks->ranges[i].start < base)
                base = banks->ranges[i].start;
        }
        base = address_add(base, -base & (BASE_ALIGNMENT - 1));
    }
    layout->base = base;
    layout->zreladdr = address_add(base, text_offset);
}

void layout_start(struct layout *layout, const struct piggy_header *header, uint32_t load_addr,
                  const struct range_set *banks, enum base_rule rule)
{
    const struct descriptor *descriptor = format_descriptor(header);

    *layout = (struct layout){0};
    layout->lowmem_size = DEFAULT_LOWMEM_SIZE + (descriptor->flags & FLAGS_MORE_LOWMEM) /
                                                    FLAG_MORE_LOWMEM_UNIT * LOWMEM_STEP;
    layout->image_size = descriptor->image_size;
    layout->bss_size = header->size.bss_size;
    layout->lead = descriptor->lead;
    layout->workspace_size = descriptor->workspace_size;
    layout->work_area_size =
        WORK_AREA_OVERHEAD +
        overlay_run_offset(header->piggy.descriptor_offset, descriptor->overlay_size) +
        descriptor->overlay_size;
    layout->stub = range_at(load_addr, descriptor->payload_offset);
    layout->objects[OBJECT_PAYLOAD] =
        range_at(layout->stub.end, format_file_size(header) - descriptor->payload_offset);
    layout->params_alignment = TREE_ALIGNMENT;
    layout_place_kernel(layout, header, banks, rule);
    layout_set_ram(layout, banks);
}

void layout_set_ram(struct layout *layout, const struct range_set *banks)
{
    layout->has_map = banks->count != 0;
    layout->ram.count = 0;
    for (uint32_t i = 0; i < banks->count; i++)
        range_set_add(&layout->ram, banks->ranges[i]);
    if (!layout->has_map)
        range_set_add(&layout->ram, (struct range){layout->base, ADDRESS_LIMIT});
    layout->free = layout->ram;
    layout->reservation_in_kernel = (struct range){0, 0};
}

static void remove_but_for(struct range_set *set, struct range range, struct range spared)
{
    if (range_overlaps(range, spared)) {
        range_set_remove(set, (struct range){range.start, spared.start});
        range.start = spared.end;
    }
    range_set_remove(set, range);
}

void layout_reserve(struct layout *layout, struct range range, enum reservation kind)
{
    struct range kernel = layout_kernel(layout);

    if (range_overlaps(range, kernel)) {
        if (kind == RESERVED_REUSABLE)
            return;
        layout->reservation_in_kernel = range;
    }
    if (kind == RESERVED_NO_MAP) {
        struct range sections = range_rounded(range, SECTION_BYTES);

        remove_but_for(&layout->ram, range, kernel);
        /* The stub maps whole sections, and even a speculative read of this range may trap. */
        if (!range_overlaps(sections, kernel))
            range = sections;
    }
    remove_but_for(&layout->free, range, kernel);
}

struct range layout_output(const struct layout *layout)
{
    return range_at(layout->zreladdr, layout->image_size + DECODE_SLACK);
}

struct range layout_kernel(const struct layout *layout)
{
    uint32_t bss_offset = (layout->image_size + BSS_ALIGNMENT - 1) & -(uint32_t)BSS_ALIGNMENT;
    struct range kernel = layout_output(layout);
    uint32_t bss_end = address_add(address_add(layout->zreladdr, bss_offset), layout->bss_size);

    if (bss_end > kernel.end)
        kernel.end = bss_end;
    return kernel;
}
