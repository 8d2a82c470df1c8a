/* What a device tree says about memory, the initrd and its devices' addresses. */
#include <libfdt.h>
#include <string.h>

#include "lib/tree.h"

/* A property as a queue of cells. */
struct cells {
    const uint8_t *next;
    uint32_t count;
};

struct cell_counts {
    uint32_t address, size;
};

enum { MAX_CELLS = 4 };

static struct cells property(const void *tree, int node, const char *name)
{
    int size = 0;
    const uint8_t *value = node < 0 ? NULL : fdt_getprop(tree, node, name, &size);

    return (struct cells){value, value ? (uint32_t)size / 4 : 0};
}

uint64_t tree_number(const void *cells, uint32_t count)
{
    const uint8_t *bytes = cells;
    uint64_t number = 0;

    for (uint32_t i = 0; i < count * 4; i++)
        number = number << 8 | bytes[i];
    return number;
}

static uint64_t pop(struct cells *cells, uint32_t count)
{
    uint64_t number = tree_number(cells->next, count);

    cells->next += (size_t)count * 4;
    cells->count -= count;
    return number;
}

struct range tree_range(uint64_t start, uint64_t size)
{
    return range_at(start >> 32 ? UINT32_MAX : (uint32_t)start,
                    size >> 32 ? UINT32_MAX : (uint32_t)size);
}

static bool pop_range(struct cells *cells, struct cell_counts counts, struct range *range)
{
    if (!counts.address || cells->count < counts.address + counts.size)
        return false;
    uint64_t start = pop(cells, counts.address);

    *range = tree_range(start, pop(cells, counts.size));
    return true;
}

const char *tree_string(const void *tree, int node, const char *name)
{
    int size = 0;
    const char *value = node < 0 ? NULL : fdt_getprop(tree, node, name, &size);

    return value && memchr(value, '\0', (size_t)size) ? value : NULL;
}

uint32_t tree_word(const void *tree, int node, const char *name, uint32_t otherwise)
{
    struct cells cells = property(tree, node, name);

    return cells.count ? (uint32_t)pop(&cells, 1) : otherwise;
}

/* Linux assumes one cell each, where libfdt assumes two for an address. Absurd counts give 0. */
static struct cell_counts cell_counts(const void *tree, int node)
{
    struct cell_counts counts = {tree_word(tree, node, "#address-cells", 1),
                                 tree_word(tree, node, "#size-cells", 1)};

    return counts.address > MAX_CELLS || counts.size > MAX_CELLS ? (struct cell_counts){0, 0}
                                                                 : counts;
}

static bool is_enabled(const void *tree, int node)
{
    const char *status = tree_string(tree, node, "status");

    return !status || (status[0] == 'o' && status[1] == 'k');
}

static uint64_t chosen_number(const void *tree, int chosen, const char *name)
{
    struct cells cells = property(tree, chosen, name);

    return tree_number(cells.next, cells.count);
}

void tree_read(const void *tree, const struct tree_index *index, struct facts *facts)
{
    struct cell_counts counts = cell_counts(tree, 0);
    struct cells cells = property(tree, index->chosen, "linux,usable-memory-range");
    struct range usable = {0, ADDRESS_LIMIT}, bank;
    uint64_t initrd_start = chosen_number(tree, index->chosen, "linux,initrd-start");
    uint64_t initrd_end = chosen_number(tree, index->chosen, "linux,initrd-end");

    facts->cmdline = tree_string(tree, index->chosen, "bootargs");
    if (initrd_start < initrd_end)
        facts->initrd = tree_range(initrd_start, initrd_end - initrd_start);
    facts->banks_are_clipped = pop_range(&cells, counts, &usable);
    for (uint32_t i = 0; i < index->memory_count; i++) {
        cells = property(tree, index->memory[i], "linux,usable-memory");
        if (!cells.next)
            cells = property(tree, index->memory[i], "reg");
        while (is_enabled(tree, index->memory[i]) && pop_range(&cells, counts, &bank)) {
            bank.start = bank.start > usable.start ? bank.start : usable.start;
            bank.end = bank.end < usable.end ? bank.end : usable.end;
            range_set_append(&facts->banks, bank);
        }
    }
}

bool tree_is_own_reservation(struct range entry, struct range owner)
{
    return range_overlaps(entry, owner) && range_contains(range_rounded(owner, PAGE_BYTES), entry);
}

void tree_reserve(const struct params *params, const struct tree_index *index,
                  struct layout *layout)
{
    const void *tree = params->data;
    struct range range;

    for (int i = fdt_num_mem_rsv(tree); i-- > 0;) {
        const uint8_t *entry = (const uint8_t *)tree + fdt_off_mem_rsvmap(tree) + (size_t)i * 16;

        range = tree_range(tree_number(entry, 2), tree_number(entry + 8, 2));
        if (!tree_is_own_reservation(range, layout->objects[OBJECT_INITRD]) &&
            !tree_is_own_reservation(range, params->range))
            layout_reserve(layout, range, RESERVED);
    }
    if (index->reserved_memory < 0)
        return;
    struct cell_counts counts = cell_counts(tree, index->reserved_memory);

    for (int node = fdt_first_subnode(tree, index->reserved_memory); node >= 0;
         node = fdt_next_subnode(tree, node)) {
        struct cells cells = property(tree, node, "reg");
        enum reservation kind = RESERVED;

        if (property(tree, node, "reusable").next)
            kind = RESERVED_REUSABLE;
        if (property(tree, node, "no-map").next)
            kind = RESERVED_NO_MAP;
        while (is_enabled(tree, node) && pop_range(&cells, counts, &range))
            layout_reserve(layout, range, kind);
    }
}

/* Turns an address on `bus` into one on the bus above it. */
static bool translate(const void *tree, int bus, int parent, uint64_t *addr)
{
    struct cells ranges = property(tree, bus, "ranges");
    struct cell_counts inner = cell_counts(tree, bus), outer = cell_counts(tree, parent);

    if (!ranges.count)
        return ranges.next != NULL;
    while (inner.address && ranges.count >= inner.address + outer.address + inner.size) {
        uint64_t offset = *addr - pop(&ranges, inner.address);
        uint64_t start = pop(&ranges, outer.address);

        if (offset < pop(&ranges, inner.size)) {
            *addr = start + offset;
            return true;
        }
    }
    return false;
}

bool tree_device_address(const void *tree, int node, uint32_t *addr)
{
    int bus = fdt_parent_offset(tree, node);
    struct cells reg = property(tree, node, "reg");
    uint32_t count = cell_counts(tree, bus).address;

    if (bus < 0 || !count || reg.count < count)
        return false;
    uint64_t found = pop(&reg, count);

    while (bus > 0) {
        int parent = fdt_parent_offset(tree, bus);

        if (!translate(tree, bus, parent, &found))
            return false;
        bus = parent;
    }
    *addr = (uint32_t)found;
    return found >> 32 == 0;
}
