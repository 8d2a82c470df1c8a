#include "boot/efi/trees.h"

#include <libfdt.h>
#include <string.h>

#include "boot/cpu/arm.h"
#include "boot/efi/files.h"
#include "boot/efi/options.h"
#include "lib/params/cmdline.h"

#define MAP_START_PROPERTY "linux,uefi-mmap-start"
#define MAP_SIZE_PROPERTY "linux,uefi-mmap-size"

/* Six properties of at most 12 + 8 bytes, with names of at most 26, and a node for them. */
enum { UEFI_GROWTH = 6 * (12 + 8 + 26) + 16 };

static const struct guid tree_table = {
    0xb1b621d5, 0xf19c, 0x41a5, {0x83, 0x0b, 0xd9, 0x15, 0x2c, 0x69, 0xaa, 0xe0}};

/* Leaves the source as it was if the tree is broken. */
static bool take_tree(struct tree_source *source, void *tree, uint32_t limit,
                      const struct firmware *firmware)
{
    struct tree_index index;
    uint32_t addr = address_of(tree);
    uint32_t size = addr % 4 ? 0 : tree_scan(tree, limit, &index);

    if (!size)
        return firmware_fail(firmware, "broken DTB at %08x", addr);
    source->params = (struct params){PARAMS_TREE, tree, range_at(addr, size)};
    source->index = index;
    return true;
}

/* If it is broken, another may yet serve. */
static void take_firmware_tree(struct tree_source *source, const struct firmware *firmware)
{
    void *tree = firmware_table(firmware, &tree_table);
    struct facts facts = {0};

    if (!tree || !take_tree(source, tree, ADDRESS_LIMIT - address_of(tree), firmware))
        return;
    tree_read(tree, &source->index, &facts);
    if (!*source->cmdline && facts.cmdline)
        source->cmdline = facts.cmdline;
    if (!range_is_empty(facts.initrd))
        source->initrd = range_at(facts.initrd.start, range_size(facts.initrd));
}

/* Linux's stub never sees an appended tree, so only that of `pack --dtb` beats the firmware's. */
static bool take_appended_tree(struct tree_source *source, const struct image *image,
                               const struct firmware *firmware)
{
    void *tree = image_tree(image);

    return !tree || (source->params.data && !format_descriptor(image->stub)->dtb_size) ||
           take_tree(source, tree, image->size - image->stub->zimage.end, firmware);
}

static bool take_named_tree(struct tree_source *source, const struct image *image,
                            struct firmware *firmware)
{
    struct options rest = options_of(image->loaded);
    uint16_t path[PATH_CAPACITY];
    uint32_t size;

    if (!options_next_path(&rest, "dtb=", path))
        return true;
    if (has_trait(TRAIT_IGNORE_DTB)) {
        firmware_say(firmware, "dtb= is ignored by this kernel");
        return true;
    }
    /* A tree can make the kernel write anywhere, and no signature covers this one. */
    if (firmware_secure_boot(firmware) != SECURE_BOOT_OFF) {
        firmware_say(firmware, "dtb= is ignored under Secure Boot");
        return true;
    }
    if (!files_read(image, firmware, "dtb=", NULL, &size))
        return false;
    if (!size) {
        firmware_say(firmware, "dtb= is ignored: the file is empty");
        return true;
    }
    uint8_t *tree = firmware_allocate(firmware, size);

    return tree && files_read(image, firmware, "dtb=", tree, &size) &&
           take_tree(source, tree, size, firmware);
}

/* Copies the source to `place`, which has room for trees_capacity, and makes the edits there. */
static bool edit_copy(const struct tree_source *source, void *place, const struct edits *edits)
{
    struct params copy = {PARAMS_TREE, place, range_at(address_of(place), trees_capacity(source))};

    memcpy(place, source->params.data, range_size(source->params.range));
    return tree_edit(&copy, edits);
}

/*
 * Drops the tree's padding. And its /memreserve/ entries, as Linux's stub does: the firmware's map
 * takes their place. A tree that was packed keeps them, since no firmware was made to go with it.
 */
static bool take_trimmed_copy(struct tree_source *source, const struct image *image,
                              struct firmware *firmware)
{
    uint32_t capacity = trees_capacity(source);
    void *copy = firmware_allocate(firmware, capacity);

    if (!copy)
        return false;
    if (!edit_copy(source, copy, &(struct edits){0}))
        return firmware_fail(firmware, "broken DTB at %08x", source->params.range.start);
    if (has_trait(TRAIT_KNOWS_EFI) && source->params.data != image_tree(image)) {
        while (fdt_del_mem_rsv(copy, 0) == 0)
            continue;
    }
    fdt_pack(copy);
    return take_tree(source, copy, capacity, firmware);
}

bool trees_choose(struct tree_source *source, const struct image *image, struct firmware *firmware)
{
    struct cmdline_memory memory;

    take_firmware_tree(source, firmware);
    if (!take_appended_tree(source, image, firmware) || !take_named_tree(source, image, firmware))
        return false;
    if (!source->params.data)
        return firmware_fail(firmware, "no DTB from the firmware, and none packed");
    cmdline_read(&(struct cmdline){.loader = source->cmdline,
                                   .packed = format_cmdline(format_descriptor(image->stub)),
                                   .names = ""},
                 0, &memory);
    source->cmdline_initrd = memory.initrd;
    return take_trimmed_copy(source, image, firmware);
}

uint32_t trees_capacity(const struct tree_source *source)
{
    uint32_t growth = source->index.growth + (uint32_t)strlen(source->cmdline) + MAX_CMDLINE_SIZE;

    /* We and the stub each allow for that growth. */
    return range_size(source->params.range) + UEFI_GROWTH + 2 * growth;
}

static bool describe_firmware(void *tree, const struct memory_map *map,
                              const struct firmware *firmware)
{
    int chosen = tree_child(tree, "chosen");

    if (chosen < 0)
        chosen = fdt_add_subnode(tree, 0, "chosen");
    /* Debian's kernels ignore the firmware unless they find the last of these too. */
    return chosen >= 0 &&
           !fdt_setprop_u64(tree, chosen, "linux,uefi-system-table",
                            address_of(firmware->system)) &&
           !fdt_setprop_u64(tree, chosen, MAP_START_PROPERTY, address_of(map->descriptors)) &&
           !fdt_setprop_u32(tree, chosen, MAP_SIZE_PROPERTY, map->size) &&
           !fdt_setprop_u32(tree, chosen, "linux,uefi-mmap-desc-size", map->descriptor_size) &&
           !fdt_setprop_u32(tree, chosen, "linux,uefi-mmap-desc-ver", map->descriptor_version) &&
           !fdt_setprop_u32(tree, chosen, "linux,uefi-secure-boot", firmware_secure_boot(firmware));
}

bool trees_write(const struct tree_source *source, uint32_t addr, const struct memory_map *map,
                 const struct firmware *firmware)
{
    void *tree = pointer_to(addr);
    struct facts memory = {0};
    struct range_set free;
    const struct edits edits = {
        .cmdline = *source->cmdline ? source->cmdline : NULL,
        .merged = &memory,
        .initrd = source->initrd,
        .add_initrd = !range_is_empty(source->initrd),
    };

    /* A kernel that cannot read the map would take the firmware's memory for its own. */
    if (!has_trait(TRAIT_KNOWS_EFI))
        memory_map_ram(map, &memory.banks, &free);
    return (edit_copy(source, tree, &edits) && describe_firmware(tree, map, firmware) &&
            !fdt_pack(tree)) ||
           firmware_fail(firmware, "broken DTB at %08x", source->params.range.start);
}

void trees_update_map(uint32_t addr, const struct memory_map *map)
{
    void *tree = pointer_to(addr);
    int chosen = tree_child(tree, "chosen");

    fdt_setprop_inplace_u64(tree, chosen, MAP_START_PROPERTY, address_of(map->descriptors));
    fdt_setprop_inplace_u32(tree, chosen, MAP_SIZE_PROPERTY, map->size);
}
