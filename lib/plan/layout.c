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

static uint32_t choose_base(uint32_t base, const struct range_set *banks, enum base_rule rule)
{
    uint32_t lowest = ADDRESS_LIMIT;

    if (rule == BASE_FROM_LOAD_ADDRESS || !banks->count ||
        (rule == BASE_INSIDE_RAM && range_set_find(banks, base).end))
        return base;
    for (uint32_t i = 0; i < banks->count; i++) {
        if (banks->ranges[i].start < lowest)
            lowest = banks->ranges[i].start;
    }
    return address_add(lowest, -lowest & (BASE_ALIGNMENT - 1));
}

void layout_start(struct layout *layout, const struct piggy_header *header, uint32_t load_addr,
                  const struct range_set *banks, enum base_rule rule)
{
    const struct descriptor *descriptor = format_descriptor(header);
    uint32_t base = layout_default_base(header, load_addr);

    if (!(descriptor->flags & FLAG_FIXED_ZRELADDR))
        base = choose_base(base, banks, rule);
    *layout = (struct layout){0};
    layout->base = base;
    layout->lowmem_size = DEFAULT_LOWMEM_SIZE;
    layout->zreladdr = address_add(base, header->size.text_offset);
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
        range_at(layout->stub.end, header->zimage.end - descriptor->payload_offset);
    layout->params_alignment = TREE_ALIGNMENT;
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

void layout_reserve(struct layout *layout, struct range range, enum reservation kind)
{
    struct range kernel = layout_kernel(layout);

    if (range_overlaps(range, kernel)) {
        if (kind != RESERVED_REUSABLE)
            layout->reservation_in_kernel = range;
        return;
    }
    if (kind == RESERVED_NO_MAP) {
        struct range sections = range_rounded(range, SECTION_BYTES);

        range_set_remove(&layout->ram, range);
        /* The stub maps whole sections, and even a speculative read of this range may trap. */
        if (!range_overlaps(sections, kernel))
            range = sections;
    }
    range_set_remove(&layout->free, range);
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
