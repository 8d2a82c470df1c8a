/* What a device tree says about memory, the initrd and its devices' addresses. */
#include <libfdt.h>
#include <string.h>

#include "lib/params/tree.h"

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
    int size;
    const uint8_t *value = tree_property(tree, node, name, &size);

    return (struct cells){value, (uint32_t)size / 4};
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

static struct range tree_range(uint64_t start, uint64_t size)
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
    int size;
    const char *value = tree_property(tree, node, name, &size);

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

bool tree_is_enabled(const void *tree, int node)
{
    const char *status = tree_string(tree, node, "status");

    return !status || (status[0] == 'o' && status[1] == 'k');
}

static bool is_memory(const void *tree, int node)
{
    const char *type = tree_string(tree, node, "device_type");

    return type && strlen(type) == strlen("memory") &&
           memcmp(type, "memory", strlen("memory")) == 0 && tree_is_enabled(tree, node);
}

static uint64_t chosen_number(const void *tree, int chosen, const char *name, uint64_t absent)
{
    struct cells cells = property(tree, chosen, name);

    return cells.count ? tree_number(cells.next, cells.count) : absent;
}

void tree_read(const void *tree, const struct tree_index *index, struct facts *facts)
{
    struct cell_counts counts = cell_counts(tree, 0);
    struct cells cells = property(tree, index->chosen, "linux,usable-memory-range");
    struct range usable = {0, ADDRESS_LIMIT}, bank;
    uint64_t initrd_start = chosen_number(tree, index->chosen, "linux,initrd-start", UINT64_MAX);
    uint64_t initrd_end = chosen_number(tree, index->chosen, "linux,initrd-end", 0);

    facts->cmdline = tree_string(tree, index->chosen, "bootargs");
    facts->has_initrd = initrd_start < initrd_end && initrd_end >> 32 == 0;
    if (facts->has_initrd)
        facts->initrd = (struct range){(uint32_t)initrd_start, (uint32_t)initrd_end};
    facts->has_usable_memory = facts->banks_are_clipped = pop_range(&cells, counts, &usable);
    for (int node = index->first_typed; node >= 0;
         node = node < index->last_typed ? tree_next_node(tree, node, TO_NEXT_SIBLING) : -1) {
        if (!is_memory(tree, node))
            continue;
        cells = property(tree, node, "linux,usable-memory");
        if (cells.next)
            facts->has_usable_memory = true;
        else
            cells = property(tree, node, "reg");
        while (pop_range(&cells, counts, &bank)) {
            bank.start = bank.start > usable.start ? bank.start : usable.start;
            bank.end = bank.end < usable.end ? bank.end : usable.end;
            facts_add_bank(facts, bank);
        }
    }
}

bool tree_is_own_reservation(struct range entry, struct range owner)
{
    struct range pages = range_rounded(owner, PAGE_BYTES);

    return entry.start - pages.start < PAGE_BYTES && entry.end <= pages.end;
}

uint8_t *tree_next_reservation(void *tree, uint8_t *entry, struct range *range)
{
    entry = entry ? entry + sizeof(struct fdt_reserve_entry)
                  : (uint8_t *)tree + fdt_off_mem_rsvmap(tree);
    struct cells cells = {entry, 4};

    pop_range(&cells, (struct cell_counts){2, 2}, range);
    return tree_number(entry + 8, 2) ? entry : NULL;
}

void tree_reserve(const struct params *params, const struct tree_index *index,
                  struct layout *layout)
{
    void *tree = params->data;
    struct range range;

    for (uint8_t *entry = NULL; (entry = tree_next_reservation(tree, entry, &range));) {
        if (!tree_is_own_reservation(range, layout->objects[OBJECT_INITRD]) &&
            !tree_is_own_reservation(range, params->range))
            layout_reserve(layout, range, RESERVED);
    }
    /* Linux ignores the node unless it has `ranges` and the root's counts of cells. */
    if (!property(tree, index->reserved_memory, "ranges").next)
        return;
    struct cell_counts counts = cell_counts(tree, 0);

    if (tree_word(tree, index->reserved_memory, "#address-cells", 0) != counts.address ||
        tree_word(tree, index->reserved_memory, "#size-cells", 0) != counts.size)
        return;
    for (int node = tree_next_node(tree, index->reserved_memory, TO_FIRST_CHILD); node >= 0;
         node = tree_next_node(tree, node, TO_NEXT_SIBLING)) {
        struct cells cells = property(tree, node, "reg");
        enum reservation kind = RESERVED;

        if (property(tree, node, "reusable").next)
            kind = RESERVED_REUSABLE;
        if (property(tree, node, "no-map").next)
            kind = RESERVED_NO_MAP;
        while (tree_is_enabled(tree, node) && pop_range(&cells, counts, &range))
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

bool tree_device_address(const void *tree, const int *nodes, int depth, uint32_t *addr)
{
    struct cells reg = property(tree, nodes[depth], "reg");
    uint32_t count = cell_counts(tree, nodes[depth - 1]).address;

    if (!count || reg.count < count)
        return false;
    uint64_t found = pop(&reg, count);

    for (int bus = depth - 1; bus > 0; bus--) {
        if (!translate(tree, nodes[bus], nodes[bus - 1], &found))
            return false;
    }
    *addr = (uint32_t)found;
    return found >> 32 == 0;
}

int tree_find_device(const void *tree, const char *path, uint32_t *addr)
{
    int nodes[MAX_DEVICE_DEPTH + 1];
    int depth = 0;

    nodes[0] = 0;
    while (*path == '/' && depth < MAX_DEVICE_DEPTH && nodes[depth] >= 0) {
        const char *name = ++path;

        while (*path && *path != '/' && *path != ':')
            path++;
        nodes[depth + 1] = tree_subnode(tree, nodes[depth], name, (size_t)(path - name));
        depth++;
    }
    if (depth == 0 || *path == '/' || nodes[depth] < 0 || !tree_is_enabled(tree, nodes[depth]))
        return -1;
    return tree_device_address(tree, nodes, depth, addr) ? nodes[depth] : -1;
}
