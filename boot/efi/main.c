/*
 * The EFI entry, step by step. It is a boot loader for a copy of its own file: it prepares the
 * kernel's tree and initrd, and enters that copy.
 */
#include "boot/cpu/arm.h"
#include "boot/cpu/cpu.h"
#include "boot/efi/arena.h"
#include "boot/efi/initrd.h"

/* More than the frames of enter_zimage and of what it calls. */
enum { STACK_IN_USE = 512 };

extern const uint8_t program_start[], program_end[];

struct launch {
    struct firmware firmware;
    struct image image;
    struct tree_source tree;
    struct arena arena;
    struct memory_map map;
};

__attribute__((section(".text.entry"))) efi_status efi_main(void *image_handle,
                                                            struct system_table *system);

static bool fill_arena(struct launch *launch)
{
    const struct arena *arena = &launch->arena;

    image_copy(&launch->image, arena->zimage_addr, arena->zreladdr);
    return memory_map_read(&launch->map, &launch->firmware) &&
           trees_write(&launch->tree, arena->tree_addr, &launch->map, &launch->firmware);
}

/* The firmware may have mapped the arena as not executable, so the MMU goes off here. */
__attribute__((noinline, noreturn)) static void enter_zimage(const struct launch *launch)
{
    typedef void entry_point(uint32_t zero, uint32_t arena_end, uint32_t tree_addr);
    const struct cpu cpu = {.family = cpu_family()};
    const struct range written[] = {
        launch->arena.range,
        launch->tree.initrd,
        range_at(address_of(launch->map.descriptors), launch->map.size),
        {address_of(program_start), address_of(program_end)}}; /* runs on with the MMU off */
    volatile uint32_t zimage_addr = launch->arena.zimage_addr, arena_end = launch->arena.range.end,
                      tree_addr = launch->arena.tree_addr;
    uint32_t control = cpu_control(), frame = address_of(&cpu);

    __asm__ volatile("cpsid if");
    /* A cache that was never on may hold noise, which must not be written back. */
    if (control & (CONTROL_MMU | CONTROL_DCACHE)) {
        for (size_t i = 0; i < sizeof written / sizeof *written; i++)
            cpu_cache(&cpu, CACHE_CLEAN, 0, written[i].start, written[i].end);
        cpu_cache(&cpu, CACHE_CLEAN_ALL, control, 0, 0); /* the firmware's own tables */
        cpu_cache(&cpu, CACHE_CLEAN_LAST, control & ~(uint32_t)(CONTROL_MMU | CONTROL_DCACHE),
                  frame - STACK_IN_USE, frame + STACK_IN_USE);
    } else {
        cpu_cache(&cpu, CACHE_SET_CONTROL, control, 0, 0); /* the copy is new code */
    }
    /* No sum covers the no-ops. */
    ((entry_point *)(zimage_addr + offsetof(struct zimage_header, branch)))(0, arena_end,
                                                                            tree_addr);
    __builtin_unreachable();
}

efi_status efi_main(void *image_handle, struct system_table *system)
{
    struct launch launch = {.firmware = {.image_handle = image_handle, .system = system},
                            .arena = {.map = &launch.map, .tree = &launch.tree}};
    struct firmware *firmware = &launch.firmware;
    struct image *image = &launch.image;

    if (!image_open(image, firmware) || !trees_choose(&launch.tree, image, firmware) ||
        !arena_allocate(&launch.arena, image, firmware) ||
        !initrd_load(&launch.tree.initrd, &launch.arena, image, firmware) || !fill_arena(&launch) ||
        !memory_map_finish(&launch.map, firmware)) {
        firmware_free_all(firmware);
        return EFI_LOAD_ERROR;
    }
    trees_update_map_size(launch.arena.tree_addr, &launch.map);
    memory_map_move_runtime(&launch.map, firmware);
    enter_zimage(&launch);
}
