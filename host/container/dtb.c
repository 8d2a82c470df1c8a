#include "host/container/dtb.h"

#include <libfdt.h>
#include <stdlib.h>

#include "host/util/failure.h"
#include "lib/params/tree.h"

static uint32_t claimed_size(struct span data)
{
    return span_be32(data, offsetof(struct fdt_header, totalsize));
}

bool dtb_recognise(struct span data)
{
    return span_be32(data, 0) == FDT_MAGIC;
}

void *dtb_copy(struct span data)
{
    uint32_t size = claimed_size(data);

    if (size < sizeof(struct fdt_header) || size > data.size) {
        failure("the device tree is cut short");
        return NULL;
    }

    void *tree = memcpy(allocate(size, 1), data.data, size);
    struct tree_index index;

    /* Some loaders get this size wrong, and Linux takes their trees all the same. */
    if (tree_scan(tree, size, &index) && fdt_size_dt_struct(tree) < index.structure_size)
        fdt_set_size_dt_struct(tree, index.structure_size);
    /* Linux reads no older version, and libfdt is not safe on them. */
    if (fdt_version(tree) >= 16 && fdt_check_full(tree, size) == 0)
        return tree;
    free(tree);
    failure("the device tree is damaged");
    return NULL;
}

uint32_t dtb_size_to_stub(struct span data)
{
    struct tree_index index;
    void *tree = dtb_copy(data);
    uint32_t size = tree ? tree_scan(tree, fdt_totalsize(tree), &index) : 0;

    free(tree);
    if (size && size <= MAX_TREE_SIZE)
        return size;
    failure("the stub cannot use this device tree: it is malformed, or over %d MiB",
            MAX_TREE_SIZE >> 20);
    return 0;
}

const char *dtb_string(const void *tree, int node, const char *name)
{
    const char *text = fdt_stringlist_get(tree, node, name, 0, NULL);

    return text ? text : "";
}

bool dtb_next(struct span *trees, struct span *tree)
{
    uint32_t size = claimed_size(*trees);

    if (!dtb_recognise(*trees))
        return false;
    *tree = span_slice(*trees, 0, size < sizeof(struct fdt_header) ? SIZE_MAX : size);
    *trees = span_from(*trees, tree->size);

    struct span next = span_from(*trees, padding_size(*trees));
    if (dtb_recognise(next))
        *trees = next;
    return true;
}

struct span dtb_run(struct span data)
{
    struct span rest = data;
    struct span tree;

    while (dtb_next(&rest, &tree))
        continue;
    return span_slice(data, 0, data.size - rest.size);
}

bool dtb_check_all(struct span trees)
{
    for (struct span tree; dtb_next(&trees, &tree);) {
        void *copy = dtb_copy(tree);

        if (!copy)
            return false;
        free(copy);
    }
    return true;
}

size_t padding_size(struct span data)
{
    size_t size = 0;

    while (size < data.size && (uint8_t)(data.data[size] + 1) <= 1)
        size++;
    return size;
}
