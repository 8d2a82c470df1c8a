/*
 * A FIT image with new kernels. An edit moves only the nodes after it, so the tree is edited from
 * its end, and the offsets of the old tree serve for the new one.
 */
#include <libfdt.h>
#include <stdlib.h>

#include "host/container/fit/fit.h"
#include "host/util/failure.h"

/* A loader may use an embedded device tree where it lies, which needs this alignment. */
enum { EMBEDDED_ALIGNMENT = 8 };

/* More than a kernel's node grows, apart from its data: a longer `compression`, and a filler. */
enum { NODE_GROWTH = 64 };

struct builder {
    const struct fit *fit;
    const struct rebuilding *rebuilding;
    struct bytes *kernels; /* the new data of each image, or empty */
    void *tree;
    int error; /* libfdt's first */
};

static void check(struct builder *builder, int result)
{
    if (result < 0 && !builder->error)
        builder->error = result;
}

static struct span new_data(const struct builder *builder, const struct fit_image *image)
{
    return image->layer ? span_of(builder->kernels[image - builder->fit->images]) : image->data;
}

/* Leaves what `mkimage -F -k` needs to sign again. */
static void unsign(const struct builder *builder, int node)
{
    static const char *const results[] = {"value",     "hashed-nodes", "hashed-strings",
                                          "timestamp", "signer-name",  "signer-version"};

    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        fdt_nop_property(builder->tree, node, results[i]);
}

static void unsign_configurations(const struct builder *builder)
{
    const void *old = builder->fit->tree;
    int all = fdt_subnode_offset(old, 0, "configurations");
    int configuration, node;

    if (all < 0)
        return;
    fdt_for_each_subnode(configuration, old, all)
    {
        fdt_for_each_subnode(node, old, configuration)
        {
            if (fit_signature_covers_kernel(builder->fit, node))
                unsign(builder, node);
        }
    }
}

/* Nothing here changes the size of the tree. */
static void renew_hashes(struct builder *builder, const struct fit_image *image)
{
    const void *old = builder->fit->tree;
    int node;

    fdt_for_each_subnode(node, old, image->node)
    {
        struct bytes hash = {0};

        if (fit_hash(old, node, new_data(builder, image), &hash))
            check(builder,
                  fdt_setprop_inplace(builder->tree, node, "value", hash.data, (int)hash.size));
        else if (fit_is_named(old, node, "hash"))
            check(builder, fdt_nop_node(builder->tree, node));
        else
            unsign(builder, node);
        bytes_free(&hash);
    }
}

/* Sets the last cell of a property that fit_number has read. */
static void set_number(struct builder *builder, int node, const char *name, size_t value)
{
    int size;
    fdt32_t *cells = fdt_getprop_w(builder->tree, node, name, &size);

    check(builder, size);
    if (size >= (int)sizeof *cells)
        fdt32_st(cells + (size_t)size / sizeof *cells - 1, (uint32_t)value);
}

static void move_entry_point(struct builder *builder, int node)
{
    const void *old = builder->fit->tree;
    struct optional entry = fit_number(old, node, "entry");
    uint32_t start = fit_has_string(old, node, "type", "kernel_noload")
                         ? 0
                         : fit_number(old, node, "load").value;

    if (!entry.known || container_enters_zimage(entry.value - start))
        return;
    warnings_add(builder->rebuilding->warnings,
                 "the entry point %#x is not the start of the zImage, so it has been moved there",
                 entry.value);
    set_number(builder, node, "entry", start);
}

static void replace_kernel(struct builder *builder, const struct fit_image *image)
{
    void *tree = builder->tree;
    struct span data = new_data(builder, image);
    uint32_t old_size = fdt_size_dt_struct(tree);

    renew_hashes(builder, image);
    if (!image->layer->container->is_kept)
        move_entry_point(builder, image->node);
    if (fdt_getprop(tree, image->node, "compression", NULL))
        check(builder, fdt_setprop_string(tree, image->node, "compression", "none"));
    if (!image->is_external)
        check(builder, fdt_setprop(tree, image->node, "data", data.data, (int)data.size));
    /* An empty property is three words. As no-ops, they keep what follows aligned as it was. */
    if ((fdt_size_dt_struct(tree) - old_size) % EMBEDDED_ALIGNMENT != 0) {
        check(builder, fdt_setprop_empty(tree, image->node, "filler"));
        check(builder, fdt_nop_property(tree, image->node, "filler"));
    }
}

static size_t rounded_up(size_t size, size_t alignment)
{
    return size + -size % alignment;
}

/* Appends the data of each external image, aligned as it was, and enters it in the tree. */
static void append_external_data(struct builder *builder, struct bytes *file)
{
    const struct fit *fit = builder->fit;
    size_t tree_end = file->size, offset = 0, alignment = SIZE_MAX;

    for (size_t i = 0; i < fit->external_count; i++) {
        const struct fit_image *image = fit->external[i], *previous = fit->external[i ? i - 1 : 0];
        size_t old_offset = (size_t)(image->data.data - fit->file.data);
        struct span data = new_data(builder, image);

        if (i == 0 && old_offset > file->size)
            bytes_extend(file, old_offset - file->size);
        if (i == 0 || image->data.data != previous->data.data ||
            !span_equal(data, new_data(builder, previous))) {
            bytes_align(file, fit_alignment_of(old_offset));
            offset = file->size;
            bytes_append(file, data.data, data.size);
        }
        if (fit_alignment_of(old_offset) < alignment)
            alignment = fit_alignment_of(old_offset);

        int node = fdt_subnode_offset(builder->tree, fdt_subnode_offset(builder->tree, 0, "images"),
                                      fdt_get_name(fit->tree, image->node, NULL));
        set_number(builder, node, "data-size", data.size);
        if (fit_number(builder->tree, node, "data-position").known)
            set_number(builder, node, "data-position", offset);
        else
            set_number(builder, node, "data-offset", offset - tree_end);
    }
    /* mkimage pads the last image as it does the others. */
    if (fit->external_count && fit->file.size % alignment == 0)
        bytes_align(file, alignment);
}

static bool write_fit(struct builder *builder, struct bytes *out)
{
    const struct fit *fit = builder->fit;
    size_t old_size = fdt_totalsize(fit->tree);
    /* libfdt puts blocks in order by way of a second copy. */
    size_t capacity = 2 * old_size;
    struct bytes file = {0};

    for (size_t i = 0; i < fit->image_count; i++)
        capacity += NODE_GROWTH + builder->kernels[i].size;
    if (capacity > INT32_MAX)
        return failure("too large: the FIT image would pass 2 GiB");
    builder->tree = allocate(capacity, 1);
    if (fdt_open_into(fit->tree, builder->tree, (int)capacity) != 0)
        return failure("the FIT image is damaged");
    unsign_configurations(builder);
    for (size_t i = fit->image_count; i-- > 0;)
        if (fit->images[i].layer)
            replace_kernel(builder, &fit->images[i]);
    check(builder, fdt_pack(builder->tree));

    size_t size = fdt_totalsize(builder->tree);
    if (fit->external_count) {
        size = rounded_up(size, fit_alignment_of(old_size));
        if (size < old_size)
            size = rounded_up(old_size, sizeof(fdt32_t));
    }
    bytes_extend(&file, size);
    append_external_data(builder, &file);
    memcpy(file.data, builder->tree, fdt_totalsize(builder->tree));
    fdt_set_totalsize(file.data, (uint32_t)size);
    bytes_append(out, file.data, file.size);
    bytes_free(&file);
    return !builder->error ||
           failure("cannot rebuild the FIT image: %s", fdt_strerror(builder->error));
}

bool fit_rebuild(const struct layer *layer, const struct rebuilding *rebuilding, struct bytes *out)
{
    const struct fit *fit = layer->details;
    struct builder builder = {fit, rebuilding, allocate(fit->image_count, sizeof *builder.kernels),
                              NULL, 0};
    bool done = !layer->refusal || failure("%s", layer->refusal);

    for (size_t i = 0; done && i < fit->image_count; i++) {
        const struct layer *kernel = fit->images[i].layer;

        done = !kernel || kernel->container->rebuild(kernel, rebuilding, &builder.kernels[i]) ||
               failure("the FIT image's kernel %s: %s", kernel->name, failure_text());
    }
    done = done && write_fit(&builder, out);
    for (size_t i = 0; i < fit->image_count; i++)
        bytes_free(&builder.kernels[i]);
    free(builder.kernels);
    free(builder.tree);
    return done;
}
