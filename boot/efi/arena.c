#include "boot/efi/arena.h"

enum {
    /* Kernels before 5.11 hang without a word at a base that is less aligned. */
    BASE_ALIGNMENT = 16 << 20,
    /* For the planner's alignments: a large tree that it moves starts a section. */
    SPARE_SIZE = SECTION_BYTES,
};

static uint32_t next_page(uint32_t addr)
{
    return address_add(addr, -addr & (PAGE_BYTES - 1));
}

static void lay_out(struct arena *arena, const struct layout *layout, uint32_t zimage_size,
                    uint32_t tree_capacity)
{
    uint32_t rest =
        2 * tree_capacity + layout->work_area_size + layout->workspace_size + SPARE_SIZE;

    arena->zreladdr = layout->zreladdr;
    arena->fence_addr = next_page(layout_kernel(layout).end);
    arena->zimage_addr = next_page(address_add(arena->fence_addr, FENCE_SIZE));
    arena->tree_addr = address_add(arena->zimage_addr, zimage_size);
    arena->range = range_rounded(
        (struct range){layout->zreladdr - FIRST_TABLES_SIZE, address_add(arena->tree_addr, rest)},
        SECTION_BYTES);
}

/* What is free by the firmware's word and by the tree's, which the firmware may not have seen. */
static bool find_free_ram(struct range_set *free, const struct tree_source *tree,
                          struct firmware *firmware)
{
    struct layout without_kernel = {.zreladdr = ADDRESS_LIMIT};
    struct memory_map map;

    if (!memory_map_read(&map, firmware))
        return false;
    memory_map_ram(&map, &without_kernel.ram, &without_kernel.free);
    tree_reserve(&tree->params, &tree->index, &without_kernel);
    *free = without_kernel.free;
    range_set_remove(free, range_rounded(tree->initrd, PAGE_BYTES));
    return true;
}

static bool find_place(struct arena *arena, struct layout *layout, const struct piggy_header *stub,
                       uint32_t tree_capacity, const struct range_set *free)
{
    for (;;) {
        lay_out(arena, layout, stub->zimage.end, tree_capacity);
        if (arena->tree_addr >= ADDRESS_LIMIT - SECTION_BYTES)
            return false;
        if (range_set_contains(free, arena->range))
            return true;
        if (format_descriptor(stub)->flags & FLAG_FIXED_ZRELADDR)
            return false;
        layout->base += BASE_ALIGNMENT;
        layout->zreladdr = address_add(layout->zreladdr, BASE_ALIGNMENT);
    }
}

bool arena_allocate(struct arena *arena, const struct image *image, const struct tree_source *tree,
                    uint32_t initrd_size, struct firmware *firmware)
{
    struct range_set free;
    struct layout layout;

    if (!find_free_ram(&free, tree, firmware))
        return false;
    layout_start(&layout, image->stub, 0, &free, BASE_FROM_LOAD_ADDRESS);
    lay_out(arena, &layout, image->stub->zimage.end, trees_capacity(tree));

    struct range first_choice = arena->range;

    if (!find_place(arena, &layout, image->stub, trees_capacity(tree), &free))
        return format_descriptor(image->stub)->flags & FLAG_FIXED_ZRELADDR
                   ? firmware_fail(firmware, "no room: --zreladdr needs %08x-%08x to be free",
                                   first_choice.start, first_choice.end)
                   : firmware_fail(firmware, "no room: the kernel needs %08x free bytes in a row",
                                   range_size(first_choice));
    if (!firmware_claim(firmware, arena->range))
        return false;
    if (!initrd_size)
        return true;

    struct range lowmem = {arena->range.end, address_add(layout.base, layout.lowmem_size)};

    arena->initrd_pages = range_set_take(&free, lowmem, next_page(initrd_size), PAGE_BYTES);
    if (range_is_empty(arena->initrd_pages))
        return firmware_fail(firmware, "no room for an initrd of %08x bytes in %08x-%08x",
                             initrd_size, lowmem.start, lowmem.end);
    return firmware_claim(firmware, arena->initrd_pages);
}
