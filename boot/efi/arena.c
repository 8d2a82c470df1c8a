#include "boot/efi/arena.h"

#include "boot/cpu/arm.h"

enum {
    /* Kernels before 5.11 hang without a word at a base that is less aligned. */
    SAFE_BASE_ALIGNMENT = 16 << 20,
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
    arena->zimage_addr = next_page(layout_kernel(layout).end);
    arena->tree_addr = address_add(arena->zimage_addr, zimage_size);
    /* The stub maps whole sections, and even a speculative read of a neighbour may trap. */
    arena->range = range_rounded(
        (struct range){arena->zreladdr, address_add(arena->tree_addr, rest)}, SECTION_BYTES);
    /* But Linux maps the first one too, and firmware often keeps its first page. */
    arena->range.start = arena->zreladdr - FIRST_TABLES_SIZE;
    arena->lowmem_above =
        (struct range){arena->range.end, address_add(layout->base, layout->lowmem_size)};
}

/*
 * The tree and the command line may claim RAM that is free to the firmware. Linux's stub knows
 * nothing of such claims, and they may be stale: so they are kept clear of only where that can be.
 */
enum { UNCLAIMED, FREE_TO_FIRMWARE, KINDS_OF_FREE };

static bool find_free_ram(const struct arena *arena, struct range_set free[KINDS_OF_FREE],
                          struct firmware *firmware)
{
    const struct tree_source *tree = arena->tree;
    struct layout without_kernel = {.zreladdr = ADDRESS_LIMIT};

    if (!memory_map_read(arena->map, firmware))
        return false;
    memory_map_ram(arena->map, &without_kernel.ram, &without_kernel.free);
    free[FREE_TO_FIRMWARE] = without_kernel.free;
    tree_reserve(&tree->params, &tree->index, &without_kernel);
    free[UNCLAIMED] = without_kernel.free;
    range_set_remove(&free[UNCLAIMED], range_rounded(tree->initrd, PAGE_BYTES));
    range_set_remove(&free[UNCLAIMED], range_rounded(tree->cmdline_initrd, PAGE_BYTES));
    return true;
}

/* Above the text offset, or a free place for the kernel could have its base far below the RAM. */
static uint32_t base_alignment(const struct piggy_header *stub)
{
    uint32_t alignment = has_trait(TRAIT_TAKES_ANY_BASE) ? BASE_ALIGNMENT : SAFE_BASE_ALIGNMENT;

    while (alignment < stub->size.text_offset && alignment < SAFE_BASE_ALIGNMENT)
        alignment *= 2;
    return alignment;
}

static bool find_place(struct arena *arena, struct layout layout, const struct piggy_header *stub,
                       const struct range_set *free)
{
    uint32_t tree_capacity = trees_capacity(arena->tree), step = base_alignment(stub);

    for (;;) {
        lay_out(arena, &layout, stub->zimage.end, tree_capacity);
        if (arena->tree_addr >= ADDRESS_LIMIT - SECTION_BYTES)
            return false;
        if (range_set_contains(free, arena->range))
            return true;
        if (format_descriptor(stub)->flags & FLAG_FIXED_ZRELADDR)
            return false;
        layout.base += step;
        layout.zreladdr = address_add(layout.zreladdr, step);
    }
}

bool arena_allocate(struct arena *arena, const struct image *image, struct firmware *firmware)
{
    struct range_set free[KINDS_OF_FREE];
    struct layout layout;

    if (!find_free_ram(arena, free, firmware))
        return false;
    layout_start(&layout, image->stub, 0, &(struct range_set){0}, BASE_FROM_LOAD_ADDRESS);
    for (int kind = 0; kind < KINDS_OF_FREE; kind++) {
        if (find_place(arena, layout, image->stub, &free[kind]))
            return firmware_claim(firmware, arena->range);
    }
    lay_out(arena, &layout, image->stub->zimage.end, trees_capacity(arena->tree));
    if (format_descriptor(image->stub)->flags & FLAG_FIXED_ZRELADDR)
        return firmware_fail(firmware, "no room: --zreladdr needs %08x-%08x to be free",
                             arena->range.start, arena->range.end);
    return firmware_fail(firmware, "no room: the kernel needs %08x free bytes in a row",
                         range_size(arena->range));
}

void *arena_allocate_initrd(struct arena *arena, uint32_t size, struct firmware *firmware)
{
    struct range bounds = arena->lowmem_above;
    struct range_set free[KINDS_OF_FREE];

    if (!find_free_ram(arena, free, firmware))
        return NULL;
    for (int kind = 0; kind < KINDS_OF_FREE; kind++) {
        struct range pages = range_set_take(&free[kind], bounds, next_page(size), PAGE_BYTES);

        if (!range_is_empty(pages))
            return firmware_claim(firmware, pages) ? pointer_to(pages.start) : NULL;
    }
    firmware_say(firmware, "no room for an initrd of %08x bytes in %08x-%08x", size, bounds.start,
                 bounds.end);
    return NULL;
}
