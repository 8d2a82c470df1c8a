/*
 * The EFI entry, step by step. It is a boot loader for a copy of its own file: it prepares the
 * kernel's tree, initrd and tables, and enters that copy.
 */
#include "boot/efi/display.h"
#include "boot/efi/initrd.h"
#include "boot/efi/options.h"
#include "boot/efi/pci.h"
#include "boot/efi/processor.h"
#include "boot/efi/random.h"
#include "boot/efi/tpm.h"

/* A link of Linux's list: two counts and, with LPAE, a 64-bit pointer; or three such in 4.20. */
enum { EMPTY_RESERVATIONS_SIZE = 24 };

static const struct guid reservations_table = {
    0x888eb0c6, 0x8ede, 0x4ff5, {0xa8, 0xf0, 0x9a, 0xee, 0x5c, 0xb9, 0x77, 0xc2}};
static const struct guid processor_state_table = {
    0xef79e4aa, 0x3c3d, 0x4989, {0xb9, 0x02, 0x07, 0xa9, 0x43, 0xe5, 0x50, 0xd2}};

/* With and without boot services. Linux warns of firmware that has the MMU off in either. */
struct processor_states {
    struct processor_state before, after;
};

struct launch {
    struct firmware firmware;
    struct image image;
    struct wishes wishes;
    struct tree_source tree;
    struct arena arena;
    struct memory_map map;
    struct processor_states *states; /* or NULL */
};

efi_status efi_main(void *image_handle, struct system_table *system);

static bool check_processor(const struct firmware *firmware)
{
    return !has_trait(TRAIT_NEEDS_LPAE) || processor_has_lpae() ||
           firmware_fail(firmware, "the kernel needs LPAE, which this core lacks");
}

static bool read_options(struct launch *launch)
{
    const struct loaded_image *loaded = launch->image.loaded;
    char *line = options_in_utf8(options_of(loaded), &launch->firmware);

    if (!line)
        return false;
    if (!has_trait(TRAIT_UNMEASURED_OPTIONS))
        tpm_measure_options(loaded, &launch->firmware);
    if (has_trait(TRAIT_KNOWS_EFI))
        options_shorten(line, &launch->firmware);
    wishes_read(&launch->wishes, line, format_descriptor(launch->image.stub));
    launch->tree.cmdline = line;
    return true;
}

static bool fill_arena(struct launch *launch)
{
    struct arena *arena = &launch->arena;
    const struct range *initrd = &launch->tree.initrd;

    if (!launch->wishes.no_initrd)
        initrd_load(&launch->tree.initrd, arena, &launch->image, &launch->firmware);
    if (launch->wishes.debug)
        firmware_say(&launch->firmware, "kernel at %08x, DTB at %08x, initrd at %08x-%08x",
                     arena->zreladdr, arena->tree_addr, initrd->start, initrd->end);
    image_copy(&launch->image, arena->zimage_addr, arena->zreladdr);
    return memory_map_read(&launch->map, &launch->firmware) &&
           trees_write(&launch->tree, arena->tree_addr, &launch->map, &launch->firmware);
}

/* Linux boots without any of these, so none can fail the boot. */
static void install_tables(struct launch *launch)
{
    const struct firmware *firmware = &launch->firmware;

    display_describe(&launch->wishes.mode, firmware);
    tpm_pass_log(firmware);
    random_pass_seed(firmware);
    /* Linux lists here the memory that must stay reserved across kexec. */
    if (!firmware_table(firmware, &reservations_table))
        firmware_add_table(firmware, &reservations_table, MEMORY_LOADER_DATA,
                           EMPTY_RESERVATIONS_SIZE);
    launch->states = firmware_add_table(firmware, &processor_state_table, MEMORY_LOADER_DATA,
                                        sizeof *launch->states);
    if (launch->states)
        processor_read_state(&launch->states->before);
}

/* Returns only if it fails. */
static void leave_firmware(struct launch *launch)
{
    struct firmware *firmware = &launch->firmware;
    bool moves_runtime = !launch->wishes.no_virtual_map && firmware_can_move(firmware);
    uint16_t chance = 0;

    /* A kernel that wakes from hibernation expects the runtime services where they were. */
    if (has_trait(TRAIT_CANNOT_HIBERNATE) && !launch->wishes.no_kaslr)
        random_fill(firmware, &chance, sizeof chance);
    if (has_trait(TRAIT_WIPE_RAM))
        firmware_ask_to_wipe_ram(firmware);
    if (launch->wishes.stop_dma)
        pci_stop_dma(firmware);
    if (!memory_map_read(&launch->map, firmware) || !memory_map_finish(&launch->map, firmware))
        return;
    trees_update_map(launch->arena.tree_addr, &launch->map);
    if (moves_runtime)
        memory_map_move_runtime(&launch->map, chance, firmware);
    else
        memory_map_keep_runtime(&launch->map);
    if (launch->states)
        processor_read_state(&launch->states->after);
    processor_enter_zimage(&launch->arena);
}

efi_status efi_main(void *image_handle, struct system_table *system)
{
    struct launch launch = {.firmware = {.image_handle = image_handle, .system = system},
                            .arena = {.map = &launch.map, .tree = &launch.tree}};
    struct firmware *firmware = &launch.firmware;
    struct image *image = &launch.image;

    if (image_open(image, firmware) && check_processor(firmware) && read_options(&launch) &&
        trees_choose(&launch.tree, image, firmware) &&
        arena_allocate(&launch.arena, image, firmware) && fill_arena(&launch)) {
        install_tables(&launch);
        leave_firmware(&launch);
    }
    firmware_free_all(firmware);
    return EFI_LOAD_ERROR;
}
