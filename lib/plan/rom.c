#include "lib/plan/rom.h"

void rom_note_copy(struct handover *handover, struct layout *layout, uint32_t copy_addr)
{
    layout->stub = range_at(copy_addr, range_size(layout->stub));
    /* So the tree's magic is not wiped. */
    handover->is_appended = false;
    /* Without a map, params above the kernel may be in flash too, where they cannot be edited. */
    if (!layout->has_map && layout->objects[OBJECT_PARAMS].start >= layout_kernel(layout).end)
        layout->params_should_leave = true;
}

uint32_t rom_copy_addr(const struct handover *handover, const struct layout *layout)
{
    const struct range taken[] = {
        {layout->stub.start, layout->objects[OBJECT_PAYLOAD].end},
        handover->params.range,
        handover->superseded.range,
        layout->objects[OBJECT_INITRD],
    };
    struct range_set space = layout->free;

    for (unsigned i = 0; i < sizeof taken / sizeof *taken; i++)
        range_set_remove(&space, taken[i]);

    struct range place = range_set_take(&space, (struct range){layout->zreladdr, ADDRESS_LIMIT},
                                        ROM_COPY_SIZE, PAGE_BYTES);
    if (range_is_empty(place))
        place = range_set_take(&space, (struct range){0, ADDRESS_LIMIT}, ROM_COPY_SIZE, PAGE_BYTES);
    return range_is_empty(place) ? layout->zreladdr : place.start;
}
