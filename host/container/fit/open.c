/* Checks the hashes of every image, and opens each ARM Linux kernel. */
#include <libfdt.h>
#include <stdlib.h>

#include "host/container/dtb.h"
#include "host/container/fit/fit.h"
#include "host/util/failure.h"

/* Images may overlap; without a bound, a small file could ask for endless hashing or copying. */
enum { MAX_TIMES_READ = 8, MAX_IMAGES = 4096 };

struct opener {
    struct fit *fit;
    struct place inside; /* all of the file, as a place in the FIT image's layer */
    int images;
    int main_kernel; /* its node */
    const struct fit_image *main_dtb;
    uint64_t read_size;
};

static bool has_images(struct span data)
{
    void *tree = dtb_copy(data);
    bool has = tree && fdt_subnode_offset(tree, 0, "images") >= 0;

    free(tree);
    return has;
}

static bool is_compressed(const void *tree, int image)
{
    return !fit_has_string(tree, image, "compression", "none") &&
           !fit_has_string(tree, image, "compression", "");
}

static bool is_kernel(const void *tree, int image)
{
    return fit_has_string(tree, image, "type", "kernel") ||
           fit_has_string(tree, image, "type", "kernel_noload");
}

static bool is_arm_linux(const void *tree, int image)
{
    return is_kernel(tree, image) && fit_has_string(tree, image, "arch", "arm") &&
           fit_has_string(tree, image, "os", "linux");
}

static bool may_read(struct opener *opener, struct span data)
{
    opener->read_size += data.size;
    return opener->read_size <= MAX_TIMES_READ * (uint64_t)opener->inside.data.size ||
           failure("the FIT image has too many hashes, or too many images with the same data");
}

/* As in U-Boot, a position counts before an offset, and either before embedded data. */
static bool find_data(struct opener *opener, struct fit_image *image)
{
    const void *tree = opener->fit->tree;
    struct span file = opener->inside.data;
    struct optional position = fit_number(tree, image->node, "data-position");
    struct optional past_tree = fit_number(tree, image->node, "data-offset");
    uint64_t offset =
        position.known ? position.value : ((fdt_totalsize(tree) + 3ULL) & ~3ULL) + past_tree.value;
    int length = 0;
    const uint8_t *embedded = fdt_getprop(tree, image->node, "data", &length);
    uint32_t size = fit_number(tree, image->node, "data-size").value;

    image->is_external = position.known || past_tree.known;
    if (!image->is_external) {
        offset = embedded ? (size_t)(embedded - (const uint8_t *)tree) : 0;
        size = embedded ? (uint32_t)length : 0;
    }
    if (!span_holds(file, offset, size))
        return failure("the FIT image is cut short");
    image->data = span_slice(file, (size_t)offset, size);
    return may_read(opener, image->data);
}

static int by_place_of_data(const void *a, const void *b)
{
    const struct fit_image *first = *(struct fit_image *const *)a,
                           *second = *(struct fit_image *const *)b;

    if (first->data.data != second->data.data)
        return first->data.data < second->data.data ? -1 : 1;
    return first->node - second->node;
}

static bool list_images(struct opener *opener)
{
    struct fit *fit = opener->fit;
    struct arena *arena = opener->inside.arena;
    int node;

    fit->images = arena_new(arena, MAX_IMAGES * sizeof *fit->images);
    fit->external = arena_new(arena, MAX_IMAGES * sizeof(struct fit_image *));
    fdt_for_each_subnode(node, fit->tree, opener->images)
    {
        if (fit->image_count == MAX_IMAGES)
            return failure("the FIT image has more than %d images", MAX_IMAGES);

        struct fit_image *image = &fit->images[fit->image_count++];
        image->node = node;
        if (!find_data(opener, image))
            return false;
        if (image->is_external)
            fit->external[fit->external_count++] = image;
    }
    qsort(fit->external, fit->external_count, sizeof(struct fit_image *), by_place_of_data);
    return true;
}

/* The image that the default configuration, or else the first, names for `role`; or NULL. */
static struct fit_image *configured_image(const struct opener *opener, const char *role)
{
    const struct fit *fit = opener->fit;
    int all = fdt_subnode_offset(fit->tree, 0, "configurations");
    const char *chosen = dtb_string(fit->tree, all, "default");

    if (all < 0)
        return NULL;

    int configuration =
        *chosen ? fdt_subnode_offset(fit->tree, all, chosen) : fdt_first_subnode(fit->tree, all);
    const char *name = dtb_string(fit->tree, configuration, role);
    int node = *name ? fdt_subnode_offset(fit->tree, opener->images, name) : -1;

    for (size_t i = 0; i < fit->image_count; i++)
        if (fit->images[i].node == node)
            return &fit->images[i];
    return NULL;
}

/* The one that the commands show: the default, unless only another is for ARM Linux. */
static bool choose_main_kernel(struct opener *opener)
{
    const struct fit *fit = opener->fit;
    struct fit_image *kernel = configured_image(opener, "kernel");

    opener->main_dtb = configured_image(opener, "fdt");
    for (struct fit_image *image = fit->images; image < fit->images + fit->image_count; image++)
        if (kernel ? !fit_has_string(fit->tree, kernel->node, "arch", "arm") &&
                         is_arm_linux(fit->tree, image->node)
                   : is_kernel(fit->tree, image->node))
            kernel = image;
    if (!kernel)
        return failure("a FIT image without a kernel");
    opener->main_kernel = kernel->node;
    return fit_has_string(fit->tree, kernel->node, "arch", "arm") ||
           failure("a FIT image for '%s', not for 32-bit ARM",
                   dtb_string(fit->tree, kernel->node, "arch"));
}

static const char *name_of(const struct opener *opener, int parent, int node)
{
    struct bytes name = {0};

    bytes_print(&name, "%s/%s", fdt_get_name(opener->fit->tree, parent, NULL),
                fdt_get_name(opener->fit->tree, node, NULL));
    return (const char *)arena_keep(opener->inside.arena, name).data;
}

/* Records a node that has been signed or hashed in a way that we cannot check. */
static void add_unchecked(const struct opener *opener, int parent, int node, bool is_lost)
{
    const void *tree = opener->fit->tree;
    int size;
    const uint8_t *value = fdt_getprop(tree, node, "value", &size);

    if (!value)
        return;

    struct layer *layer = place_add_signature(
        place_after(opener->inside, (size_t)(value - (const uint8_t *)tree)), (size_t)size);
    layer->name = name_of(opener, parent, node);
    if (fit_is_named(tree, node, "hash"))
        layer->kind = "unknown hash";
    if (!is_lost)
        layer->loss = LOSS_NONE;
}

static bool check_hashes(struct opener *opener, const struct fit_image *image, bool is_repacked,
                         bool *is_hashed)
{
    const void *tree = opener->fit->tree;
    int node;

    fdt_for_each_subnode(node, tree, image->node)
    {
        struct bytes hash = {0};
        int size;
        const uint8_t *value = fdt_getprop(tree, node, "value", &size);

        if (!fit_hash(tree, node, image->data, &hash)) {
            add_unchecked(opener, image->node, node, is_repacked);
            continue;
        }
        *is_hashed = value && span_equal(span_of(hash), (struct span){value, (size_t)size});
        bytes_free(&hash);
        if (!*is_hashed)
            return failure("the FIT image is damaged: wrong %s of %s",
                           dtb_string(tree, node, "algo"), fdt_get_name(tree, image->node, NULL));
        if (!may_read(opener, image->data))
            return false;
    }
    return true;
}

static bool open_kernel(const struct opener *opener, struct fit_image *image,
                        struct found_kernel *found)
{
    const void *tree = opener->fit->tree;
    struct place place = place_of(opener->inside, image->data);
    const struct layer *before = place.outer->last_inner;

    if (fdt_subnode_offset(tree, image->node, "cipher") >= 0)
        return failure("the kernel is encrypted");
    place.found = found;
    found->run_addr = fit_number(tree, image->node, "load");
    found->run_addr.known &= fit_has_string(tree, image->node, "type", "kernel");
    if (!container_open_kernel(place, is_compressed(tree, image->node)))
        return false;

    struct layer *layer = before ? before->next : place.outer->first_inner;
    layer->name = fdt_get_name(tree, image->node, NULL);
    image->layer = layer;
    return true;
}

/* What is wrong with it stops a repack, but not the reading of the main kernel. */
static void open_secondary_kernel(const struct opener *opener, struct fit_image *image,
                                  struct found_kernel found)
{
    struct found_kernel *kept = arena_new(opener->inside.arena, sizeof *kept);
    const char *name = fdt_get_name(opener->fit->tree, image->node, NULL);
    struct bytes refusal = {0};

    *kept = found;
    kept->is_secondary = true;
    if (open_kernel(opener, image, kept))
        return;
    bytes_print(&refusal, "the FIT image's kernel %s: %s", name, failure_text());
    warnings_add(opener->inside.warnings, "%s", bytes_text(refusal));
    opener->inside.outer->refusal = (const char *)arena_keep(opener->inside.arena, refusal).data;
}

static void add_other_image(const struct opener *opener, const struct fit_image *image)
{
    const void *tree = opener->fit->tree;
    const char *kind = fit_has_string(tree, image->node, "type", "flat_dt")   ? "DTB"
                       : fit_has_string(tree, image->node, "type", "ramdisk") ? "ramdisk"
                                                                              : "other image";

    place_add_layer(place_of(opener->inside, image->data), kind, NULL, image->data.size)->name =
        fdt_get_name(tree, image->node, NULL);
}

static bool open_images(struct opener *opener)
{
    const struct fit *fit = opener->fit;
    struct found_kernel *found = opener->inside.found;
    const struct found_kernel around = *found;

    for (size_t i = 0; i < fit->image_count; i++) {
        struct fit_image *image = &fit->images[i];
        bool is_main = image->node == opener->main_kernel;
        bool is_repacked = is_main || is_arm_linux(fit->tree, image->node);
        bool is_hashed = false;

        if (!check_hashes(opener, image, is_repacked, &is_hashed) ||
            (is_main && !open_kernel(opener, image, found)))
            return false;
        if (is_main)
            found->has_checksum |= is_hashed;
        else if (is_repacked)
            open_secondary_kernel(opener, image, around);
        else
            add_other_image(opener, image);
    }
    return true;
}

static void add_signatures_of_configurations(const struct opener *opener)
{
    const void *tree = opener->fit->tree;
    int all = fdt_subnode_offset(tree, 0, "configurations");
    int configuration, node;

    if (all < 0)
        return;
    fdt_for_each_subnode(configuration, tree, all)
    {
        fdt_for_each_subnode(node, tree, configuration)
        {
            add_unchecked(opener, configuration, node,
                          fit_signature_covers_kernel(opener->fit, node));
        }
    }
}

static void take_main_dtb(const struct opener *opener)
{
    const struct fit_image *dtb = opener->main_dtb;
    struct span data = dtb ? dtb->data : (struct span){0};
    const struct stream_format *format = stream_recognise(data);
    struct bytes decoded = {0};

    if (dtb && is_compressed(opener->fit->tree, dtb->node)) {
        if (!format || !stream_decode(format, &data, 0, &decoded)) {
            warnings_add(opener->inside.warnings,
                         "the FIT image's device tree cannot be decompressed");
            decoded.size = 0;
        }
        data = arena_keep(opener->inside.arena, decoded);
    }
    opener->inside.found->container_dtbs = data;
}

/* Accounts for what lies between the external data, and returns where the last ends. */
static size_t skip_gaps(const struct opener *opener)
{
    const struct fit *fit = opener->fit;
    struct span file = opener->inside.data;
    size_t end = fdt_totalsize(fit->tree);

    for (size_t i = 0; i < fit->external_count; i++) {
        size_t start = (size_t)(fit->external[i]->data.data - file.data);
        struct span gap = span_slice(file, end, start > end ? start - end : 0);

        if (padding_size(gap) != gap.size)
            place_skip(place_of(opener->inside, gap));
        if (start + fit->external[i]->data.size > end)
            end = start + fit->external[i]->data.size;
    }
    return end;
}

static bool open_fit(struct place place)
{
    struct fit *fit = arena_new(place.arena, sizeof *fit);
    void *tree = dtb_copy(place.data);

    if (!tree)
        return failure("a FIT image or a device tree that is damaged or cut short");
    fit->tree = arena_keep(place.arena, (struct bytes){.data = tree}).data;

    struct layer *layer = place_add_layer(place, "FIT", &fit_container, place.data.size);
    struct opener opener = {.fit = fit,
                            .inside = place_inside(place, layer, place.data),
                            .images = fdt_subnode_offset(tree, 0, "images")};

    if (opener.images < 0)
        return failure("a device tree, not a kernel");
    if (!list_images(&opener) || !choose_main_kernel(&opener) || !open_images(&opener))
        return false;
    add_signatures_of_configurations(&opener);
    take_main_dtb(&opener);
    layer->details = fit;
    layer->data.size = skip_gaps(&opener);
    fit->file = place.data;
    place_skip(place_after(place, layer->data.size));
    return true;
}

const struct container fit_container = {
    .recognise = dtb_recognise,
    .confirm = has_images,
    .is_costly_to_confirm = true,
    .is_kept = true,
    .open = open_fit,
    .rebuild = fit_rebuild,
};
