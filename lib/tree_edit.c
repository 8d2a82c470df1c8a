/* Writing the command line, memory, serial number and initrd into a device tree. */
#include <libfdt.h>
#include <string.h>

#include "lib/text.h"
#include "lib/tree.h"

enum {
    /* Two nodes and six properties with their names, 16 banks of 16 bytes, and the stamp. */
    EDIT_GROWTH = 640,
    RESERVATION_SIZE = 16,
};

/* The last bytes of a tree that we have grown. A dump of it, appended elsewhere, will not match. */
struct stamp {
    uint32_t tag, addr;
};

uint32_t tree_growth(const void *tree)
{
    uint32_t structure_offset = fdt_off_dt_struct(tree);
    bool is_in_order =
        fdt_off_mem_rsvmap(tree) < structure_offset && structure_offset < fdt_off_dt_strings(tree);

    /* libfdt puts blocks in order by way of a second copy. */
    return EDIT_GROWTH + (is_in_order ? 0 : fdt_totalsize(tree));
}

static void put_number(uint8_t *bytes, size_t size, uint32_t number)
{
    for (; size-- > 0; number >>= 8)
        bytes[size] = (uint8_t)number;
}

static int child_of_root(void *tree, const char *name)
{
    int node = fdt_subnode_offset(tree, 0, name);

    return node >= 0 ? node : fdt_add_subnode(tree, 0, name);
}

static bool set_string(void *tree, int node, const char *name, const char *value)
{
    return node >= 0 && fdt_setprop(tree, node, name, value, (int)strlen(value) + 1) == 0;
}

static bool set_banks(void *tree, const struct range_set *banks)
{
    size_t address_size = tree_word(tree, 0, "#address-cells", 1) > 1 ? 8 : 4;
    size_t entry_size = address_size + (tree_word(tree, 0, "#size-cells", 1) > 1 ? 8 : 4);
    int node = child_of_root(tree, "memory");
    void *value;

    if (!set_string(tree, node, "device_type", "memory") ||
        fdt_setprop_placeholder(tree, node, "reg", (int)(banks->count * entry_size), &value) != 0)
        return false;
    for (uint32_t i = 0; i < banks->count; i++) {
        uint8_t *entry = (uint8_t *)value + i * entry_size;

        put_number(entry, address_size, banks->ranges[i].start);
        put_number(entry + address_size, entry_size - address_size, range_size(banks->ranges[i]));
    }
    return true;
}

static bool set_serial(void *tree, const struct facts *facts)
{
    char digits[2 * HEX_DIGITS + 1];

    *text_put_hex(text_put_hex(digits, facts->serial_high, 'A'), facts->serial_low, 'A') = '\0';
    return set_string(tree, 0, "serial-number", digits);
}

/* Sets the pointer if `add`; otherwise replaces it where it is, if it has the old value. */
static bool set_pointer(void *tree, const char *name, uint32_t old, uint32_t new, bool add)
{
    int chosen = add ? child_of_root(tree, "chosen") : fdt_subnode_offset(tree, 0, "chosen");
    int size = sizeof new;
    void *value = NULL;

    if (chosen < 0 || (add && fdt_setprop_placeholder(tree, chosen, name, size, &value) != 0))
        return !add;
    if (!add)
        value = fdt_getprop_w(tree, chosen, name, &size);
    if (value && (add || tree_number(value, (uint32_t)size / 4) == old))
        put_number(value, (size_t)size & ~(size_t)3, new);
    return true;
}

static void update_reservations(const struct params *params, const struct edits *edits)
{
    void *tree = params->data;

    for (int i = fdt_num_mem_rsv(tree); i-- > 0;) {
        uint8_t *entry = (uint8_t *)tree + fdt_off_mem_rsvmap(tree) + (size_t)i * RESERVATION_SIZE;
        struct range range = tree_range(tree_number(entry, 2), tree_number(entry + 8, 2));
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

static struct stamp stamp_for(const struct params *params)
{
    return (struct stamp){PIGGY_TAG, params->range.start};
}

static uint8_t *stamp_place(const struct params *params)
{
    return (uint8_t *)params->data + range_size(params->range) - sizeof(struct stamp);
}

bool tree_is_stamped(const struct params *params)
{
    struct stamp stamp = stamp_for(params);

    return memcmp(stamp_place(params), &stamp, sizeof stamp) == 0;
}

bool tree_edit(const struct params *params, const struct edits *edits)
{
    void *tree = params->data;
    const struct facts *merged = edits->merged;
    struct range old = edits->old_initrd, new = edits->initrd;
    bool grows = range_size(params->range) > fdt_totalsize(tree);

    if (grows) {
        struct stamp stamp = stamp_for(params);

        if (fdt_open_into(tree, tree, (int)range_size(params->range)) != 0)
            return false;
        memcpy(stamp_place(params), &stamp, sizeof stamp);
    }
    if ((edits->cmdline &&
         !set_string(tree, child_of_root(tree, "chosen"), "bootargs", edits->cmdline)) ||
        (merged && merged->banks.count && !set_banks(tree, &merged->banks)) ||
        (merged && merged->has_serial && !set_serial(tree, merged)))
        return false;
    update_reservations(params, edits);
    return (old.start == new.start && !edits->add_initrd) ||
           (set_pointer(tree, "linux,initrd-start", old.start, new.start, edits->add_initrd) &&
            set_pointer(tree, "linux,initrd-end", old.end, new.end, edits->add_initrd));
}
