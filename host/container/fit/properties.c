/* What both opening and rebuilding ask of a FIT image's tree. */
#include <libfdt.h>

#include "host/container/dtb.h"
#include "host/container/fit/fit.h"

enum { LEAST_ALIGNMENT = 4, GREATEST_ALIGNMENT = 4096 };

struct optional fit_number(const void *tree, int node, const char *name)
{
    int size;
    const fdt32_t *cells = fdt_getprop(tree, node, name, &size);

    if (cells && size == 2 * sizeof *cells && fdt32_ld(cells) == 0)
        return known(fdt32_ld(cells + 1));
    return cells && size == sizeof *cells ? known(fdt32_ld(cells)) : (struct optional){0};
}

bool fit_has_string(const void *tree, int node, const char *name, const char *value)
{
    return strcmp(dtb_string(tree, node, name), value) == 0;
}

bool fit_is_named(const void *tree, int node, const char *prefix)
{
    return strncmp(fdt_get_name(tree, node, NULL), prefix, strlen(prefix)) == 0;
}

size_t fit_alignment_of(size_t offset)
{
    offset = (offset | GREATEST_ALIGNMENT) & -(size_t)LEAST_ALIGNMENT;
    return offset & -offset;
}

bool fit_signature_covers_kernel(const struct fit *fit, int signature)
{
    int size;
    const char *paths = fdt_getprop(fit->tree, signature, "hashed-nodes", &size);
    bool covers = !paths;

    for (size_t i = 0; i < fit->image_count && !covers; i++) {
        struct bytes path = {0};

        if (!fit->images[i].layer)
            continue;
        bytes_print(&path, "/images/%s", fdt_get_name(fit->tree, fit->images[i].node, NULL));
        covers = fdt_stringlist_contains(paths, size, bytes_text(path));
        bytes_free(&path);
    }
    return covers;
}
