/* Writing the command line, memory, serial number and initrd into a device tree. */
#include <libfdt.h>
#include <string.h>

#include "lib/image/part.h"
#include "lib/params/text.h"
#include "lib/params/tree.h"

static void put_number(uint8_t *bytes, size_t size, uint32_t number)
{
    for (; size-- > 0; number >>= 8)
        bytes[size] = (uint8_t)number;
}

static int child_of_root(void *tree, const char *name)
{
    int node = tree_child(tree, name);

    return node >= 0 ? node : fdt_add_subnode(tree, 0, name);
}

static bool make_property(void *tree, int node, const char *name, size_t size, void **value)
{
    return node >= 0 && fdt_setprop_placeholder(tree, node, name, (int)size, value) == 0;
}

static bool set_string(void *tree, int node, const char *name, const char *text)
{
    size_t size = strlen(text) + 1;
    void *value;

    return make_property(tree, node, name, size, &value) && memcpy(value, text, size);
}

PART(appended_tree) static bool set_banks(void *tree, const struct range_set *banks)
{
    size_t address_size = tree_word(tree, 0, "#address-cells", 1) > 1 ? 8 : 4;
    size_t entry_size = address_size + (tree_word(tree, 0, "#size-cells", 1) > 1 ? 8 : 4);
    int node = child_of_root(tree, "memory");
    void *value;

    if (!set_string(tree, node, "device_type", "memory") ||
        !make_property(tree, node, "reg", banks->count * entry_size, &value))
        return false;
    for (uint32_t i = 0; i < banks->count; i++) {
        uint8_t *entry = (uint8_t *)value + i * entry_size;

        put_number(entry, address_size, banks->ranges[i].start);
        put_number(entry + address_size, entry_size - address_size, range_size(banks->ranges[i]));
    }
    return true;
}

PART(appended_tree) static bool set_serial(void *tree, const struct facts *facts)
{
    char digits[2 * HEX_DIGITS + 1];

    *text_put_hex(text_put_hex(digits, facts->serial_high, 'A'), facts->serial_low, 'A') = '\0';
    return set_string(tree, 0, "serial-number", digits);
}

/* Sets the pointer if `add`; otherwise replaces it where it is, if it has the old value. */
static bool set_pointer(void *tree, const char *name, uint32_t old, uint32_t new, bool add)
{
    int size = sizeof new;
    void *value = NULL;

    if (!add)
        value = (void *)tree_property(tree, tree_child(tree, "chosen"), name, &size);
    else if (!make_property(tree, child_of_root(tree, "chosen"), name, sizeof new, &value))
        return false;
    if (value && (add || tree_number(value, (uint32_t)size / 4) == old))
        put_number(value, (size_t)size & ~(size_t)3, new);
    return true;
}

static void update_reservations(const struct params *params, const struct edits *edits)
{
    struct range range;

    for (uint8_t *entry = NULL; (entry = tree_next_reservation(params->data, entry, &range));) {
        struct range old = edits->old_initrd, new = edits->initrd;

        if (!tree_is_own_reservation(range, old)) {
            old = edits->old_params_range;
            new = params->range;
        }
        if (tree_is_own_reservation(range, old) && old.start != new.start) {
            put_number(entry, 8, new.start);
            put_number(entry + 8, 8, range_size(new));
        }
    }
}

PART(rootblock) static bool set_loader_args(void *tree, const char *line)
{
    return set_string(tree, child_of_root(tree, "chosen"), "bootloader-args", line);
}

/* libfdt goes by the header's sizes, so those that the loader got wrong are put right first. */
static bool grow(void *tree, uint32_t room)
{
    struct tree_index index;

    if (room <= fdt_totalsize(tree))
        return true;
    uint32_t size = tree_scan(tree, room, &index);

    if (size == room)
        return true;
    fdt_set_totalsize(tree, size);
    fdt_set_version(tree, FDT_LAST_SUPPORTED_VERSION);
    fdt_set_size_dt_struct(tree, index.structure_size);
    return fdt_open_into(tree, tree, (int)room) == 0;
}

static uint32_t size_limit(uint32_t old_size)
{
    return old_size > MAX_TREE_SIZE ? MAX_LPAE_TREE_SIZE : MAX_TREE_SIZE;
}

bool tree_pack(void *tree, uint32_t old_size)
{
    return fdt_pack(tree) == 0 && fdt_totalsize(tree) <= size_limit(old_size);
}

bool tree_add_note(const struct params *params, const char *name, const char *text)
{
    void *tree = params->data;
    uint32_t room = range_size(params->range), limit = size_limit(fdt_totalsize(tree));
    bool is_added = fdt_open_into(tree, tree, (int)(room < limit ? room : limit)) == 0 &&
                    set_string(tree, child_of_root(tree, "chosen"), name, text);

    return fdt_pack(tree) == 0 && is_added;
}

bool tree_edit(const struct params *params, const struct edits *edits)
{
    void *tree = params->data;
    const struct facts *merged = edits->merged;
    struct range old = edits->old_initrd, new = edits->initrd;

    if (!grow(tree, range_size(params->range)) ||
        (edits->loader_args && !set_loader_args(tree, edits->loader_args)) ||
        (edits->cmdline &&
         !set_string(tree, child_of_root(tree, "chosen"), "bootargs", edits->cmdline)) ||
        (merged && merged->banks.count && !set_banks(tree, &merged->banks)) ||
        (merged && merged->has_serial && !set_serial(tree, merged)))
        return false;
    update_reservations(params, edits);
    return (old.start == new.start && !edits->add_initrd) ||
           (set_pointer(tree, "linux,initrd-start", old.start, new.start, edits->add_initrd) &&
            set_pointer(tree, "linux,initrd-end", old.end, new.end, edits->add_initrd));
}
