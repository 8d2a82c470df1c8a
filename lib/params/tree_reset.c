#include "lib/params/tree_reset.h"

#include <string.h>

#include "lib/params/tree.h"

/* The nodes from the root down to one of them. */
struct trail {
    int nodes[MAX_DEVICE_DEPTH + 1];
    int depth;
};

static bool has_property(const void *tree, int node, const char *name)
{
    int size;

    return tree_property(tree, node, name, &size);
}

/* Whether the property is a list of strings, and one of them is `wanted`. */
static bool lists(const void *tree, int node, const char *name, const char *wanted)
{
    int size, wanted_size = (int)strlen(wanted) + 1;
    const char *list = tree_property(tree, node, name, &size);

    for (int at = 0; at + wanted_size <= size; at++) {
        if ((at == 0 || !list[at - 1]) && memcmp(list + at, wanted, (size_t)wanted_size) == 0)
            return true;
    }
    return false;
}

static bool is_usable(const void *tree, int node, const char *compatible)
{
    return lists(tree, node, "compatible", compatible) && tree_is_enabled(tree, node);
}

enum psci_conduit tree_psci_conduit(const void *tree)
{
    int node = tree_child(tree, "psci");
    int firmware = node < 0 ? tree_child(tree, "firmware") : -1;

    if (firmware >= 0)
        node = tree_subnode(tree, firmware, "psci", strlen("psci"));
    if (!is_usable(tree, node, "arm,psci-0.2") && !is_usable(tree, node, "arm,psci-1.0"))
        return PSCI_ABSENT;
    return lists(tree, node, "method", "smc")   ? PSCI_BY_SMC
           : lists(tree, node, "method", "hvc") ? PSCI_BY_HVC
                                                : PSCI_ABSENT;
}

/* Goes to the next node, depth first. Returns it, or a negative number after the last. */
static int advance(const void *tree, struct trail *trail)
{
    int node = -1;

    if (trail->depth < MAX_DEVICE_DEPTH)
        node = tree_next_node(tree, trail->nodes[trail->depth], TO_FIRST_CHILD);
    while (node < 0 && trail->depth > 0)
        node = tree_next_node(tree, trail->nodes[trail->depth--], TO_NEXT_SIBLING);
    if (node >= 0)
        trail->nodes[++trail->depth] = node;
    return node;
}

/* From a syscon-reboot node to its block of registers: the one that it names, or its parent. */
static bool go_to_syscon(const void *tree, struct trail *trail)
{
    uint32_t handle = tree_word(tree, trail->nodes[trail->depth], "regmap", 0);

    if (!handle)
        return --trail->depth > 0;
    trail->depth = 0;
    for (int node; (node = advance(tree, trail)) >= 0;) {
        if (tree_word(tree, node, "phandle", tree_word(tree, node, "linux,phandle", 0)) == handle)
            return true;
    }
    return false;
}

bool tree_syscon_reboot(const void *tree, struct syscon_reboot *reboot)
{
    struct trail trail = {.depth = 0};
    int node;

    do
        node = advance(tree, &trail);
    while (node >= 0 && !is_usable(tree, node, "syscon-reboot"));
    if (node < 0 || !go_to_syscon(tree, &trail) ||
        !tree_device_address(tree, trail.nodes, trail.depth, &reboot->addr))
        return false;

    int syscon = trail.nodes[trail.depth];
    uint32_t offset = tree_word(tree, node, "offset", tree_word(tree, node, "reg", UINT32_MAX));
    uint32_t mask = tree_word(tree, node, "mask", UINT32_MAX);
    bool has_value = has_property(tree, node, "value");

    reboot->addr += offset;
    reboot->size = tree_word(tree, syscon, "reg-io-width", 4);
    /* In the binding's first form, `mask` alone gives the value to write. */
    reboot->mask = has_value ? mask : UINT32_MAX;
    reboot->value = tree_word(tree, node, "value", mask);
    return offset != UINT32_MAX && (has_value || has_property(tree, node, "mask")) &&
           (reboot->size == 1 || reboot->size == 2 || reboot->size == 4) &&
           !(reboot->addr & (reboot->size - 1)) && !has_property(tree, syscon, "big-endian");
}
