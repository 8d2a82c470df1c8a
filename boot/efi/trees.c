#include "boot/efi/trees.h"

#include <libfdt.h>
#include <string.h>

#include "boot/cpu/arm.h"
#include "boot/efi/files.h"
#include "boot/efi/options.h"
#include "lib/params/cmdline.h"

#define MAP_SIZE_PROPERTY "linux,uefi-mmap-size"

/* Six properties of at most 12 + 8 bytes, with names of at most 26, and a node for them. */
enum { UEFI_GROWTH = 6 * (12 + 8 + 26) + 16 };

static bool take_tree(struct tree_source *source, void *tree, uint32_t limit,
                      const struct firmware *firmware)
{
    uint32_t addr = address_of(tree);
    uint32_t size = addr % 4 ? 0 : tree_scan(tree, limit, &source->index);

    source->params = (struct params){PARAMS_TREE, tree, range_at(addr, size)};
    return size || firmware_fail(firmware, "broken DTB at %08x", addr);
}

static bool take_firmware_tree(struct tree_source *source, const struct firmware *firmware)
{
    void *tree = firmware_tree(firmware);
    struct facts facts = {0};

    if (tree) {
        if (!take_tree(source, tree, MAX_TREE_SIZE, firmware))
            return false;
        tree_read(tree, &source->index, &facts);
    }
    source->cmdline = facts.cmdline ? facts.cmdline : "";
    source->initrd = facts.initrd;
    return true;
}

static bool take_appended_tree(struct tree_source *source, const struct image *image,
                               const struct firmware *firmware)
{
    void *tree = image_tree(image);

    return !tree || take_tree(source, tree, image->size - image->stub->zimage.end, firmware);
}

static bool take_named_tree(struct tree_source *source, const struct image *image,
                            struct firmware *firmware)
{
    struct options rest = options_of(image->loaded);
    uint16_t path[PATH_CAPACITY];
    uint32_t size;

    if (!options_next_path(&rest, "dtb=", path))
        return true;
    /* A tree can make the kernel write anywhere, and no signature covers this one. */
    if (firmware_secure_boot(firmware) != SECURE_BOOT_OFF) {
        firmware_say(firmware, "dtb= is ignored under Secure Boot");
        return true;
    }
    if (!files_read(image, firmware, "dtb=", NULL, &size))
        return false;
    uint8_t *tree = firmware_allocate(firmware, size + 1); /* the file may be empty */

    return tree && files_read(image, firmware, "dtb=", tree, &size) &&
           take_tree(source, tree, size, firmware);
}

static bool take_cmdline(struct tree_source *source, const struct image *image,
                         struct firmware *firmware)
{
    struct options options = options_of(image->loaded);
    struct cmdline_memory memory;

    if (options.count)
        source->cmdline = options_in_utf8(options, firmware);
    if (!source->cmdline)
        return false;
    cmdline_read(&(struct cmdline){source->cmdline, format_cmdline(format_descriptor(image->stub)),
                                   "", false},
                 0, &memory);
    source->cmdline_initrd = memory.initrd;
    return true;
}

bool trees_choose(struct tree_source *source, const struct image *image, struct firmware *firmware)
{
    return take_firmware_tree(source, firmware) && take_appended_tree(source, image, firmware) &&
           take_named_tree(source, image, firmware) && take_cmdline(source, image, firmware) &&
           (source->params.data ||
            firmware_fail(firmware, "no DTB from the firmware, and none packed"));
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
           !fdt_setprop_u64(tree, chosen, "linux,uefi-mmap-start", address_of(map->descriptors)) &&
           !fdt_setprop_u32(tree, chosen, MAP_SIZE_PROPERTY, map->size) &&
           !fdt_setprop_u32(tree, chosen, "linux,uefi-mmap-desc-size", map->descriptor_size) &&
           !fdt_setprop_u32(tree, chosen, "linux,uefi-mmap-desc-ver", map->descriptor_version) &&
           !fdt_setprop_u32(tree, chosen, "linux,uefi-secure-boot", firmware_secure_boot(firmware));
}

bool trees_write(const struct tree_source *source, uint32_t addr, const struct memory_map *map,
                 const struct firmware *firmware)
{
    struct params copy = {PARAMS_TREE, pointer_to(addr), range_at(addr, trees_capacity(source))};
    struct facts memory = {0};
    struct range_set free;
    const struct edits edits = {
        .cmdline = *source->cmdline ? source->cmdline : NULL,
        .merged = &memory,
        .initrd = source->initrd,
        .add_initrd = !range_is_empty(source->initrd),
    };

    /* Linux goes by the map, so a tree's own banks may be placeholders. The stub goes by them. */
    memory_map_ram(map, &memory.banks, &free);
    memcpy(copy.data, source->params.data, range_size(source->params.range));
    return (tree_edit(&copy, &edits) && describe_firmware(copy.data, map, firmware) &&
            !fdt_pack(copy.data)) ||
           firmware_fail(firmware, "broken DTB at %08x", source->params.range.start);
}

void trees_update_map_size(uint32_t addr, const struct memory_map *map)
{
    void *tree = pointer_to(addr);

    fdt_setprop_inplace_u32(tree, tree_child(tree, "chosen"), MAP_SIZE_PROPERTY, map->size);
}
