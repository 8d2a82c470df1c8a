/* The device trees that are appended to the zImage. */
#include <libfdt.h>
#include <stdlib.h>

#include "host/container/dtb.h"
#include "host/container/input.h"
#include "host/pack/job.h"
#include "host/util/failure.h"
#include "lib/params/tree.h"

/* It is the stub that must accept the first tree, and its checks are not libfdt's. */
static bool check_first_tree(struct span trees, uint32_t *size)
{
    struct tree_index index;
    void *tree = dtb_copy(trees);

    *size = tree ? tree_scan(tree, fdt_totalsize(tree), &index) : 0;
    free(tree);
    return *size || failure("the stub cannot use this device tree: it is malformed, or over %d MiB",
                            MAX_TREE_SIZE >> 20);
}

static bool keep_dtbs(struct pack *pack)
{
    const struct found_kernel *found = pack->found;
    struct recipe *recipe = &pack->recipe;
    uint32_t size;

    recipe->dtbs = found->dtbs;
    recipe->summed_dtb_size = found->piggy ? format_descriptor(found->piggy)->dtb_size : 0;
    if (recipe->dtbs.size && !recipe->summed_dtb_size &&
        (recipe->settings.flags & FLAG_IGNORE_TRAILING_DTB))
        warnings_add(pack->warnings, "the appended device tree will be ignored at boot");
    return (input_check_dtbs(found) &&
            (!recipe->dtbs.size || check_first_tree(recipe->dtbs, &size))) ||
           failure("%s; give --dtb or --no-dtb", failure_text());
}

static bool add_dtbs(struct pack *pack, const char *path)
{
    struct recipe *recipe = &pack->recipe;

    if (!file_read(&pack->dtb_file, path))
        return false;
    recipe->dtbs = dtb_run(pack->dtb_file.content);
    if (!recipe->dtbs.size)
        return failure("%s: not a device tree", file_name(path));
    return (dtb_check_all(recipe->dtbs) &&
            check_first_tree(recipe->dtbs, &recipe->summed_dtb_size)) ||
           failure("%s: %s", file_name(path), failure_text());
}

bool pack_settle_dtbs(struct pack *pack)
{
    const char *path = pack->request->dtb_path;

    return pack->request->drops_dtbs || (path ? add_dtbs(pack, path) : keep_dtbs(pack));
}
