#include "host/fit.h"

#include <libdeflate.h>
#include <libfdt.h>
#include <stdlib.h>

#include "host/dtb.h"
#include "host/failure.h"

/* Images may overlap; without a bound, a small file could ask for endless checking. */
enum { MAX_TIMES_CHECKED = 8 };

struct reader {
    struct fit *result;
    struct span file;
    const void *tree;
    int images;
    uint64_t checked_size;
};

bool fit_recognise(struct span data)
{
    void *tree = dtb_recognise(data) ? dtb_copy(data) : NULL;
    bool has_images = tree && fdt_subnode_offset(tree, 0, "images") >= 0;

    free(tree);
    return has_images;
}

static struct optional word_property(const struct reader *reader, int node, const char *name)
{
    int size;
    const fdt32_t *value = fdt_getprop(reader->tree, node, name, &size);

    return value && size == sizeof *value ? known(fdt32_ld(value)) : (struct optional){0};
}

static bool has_string(const struct reader *reader, int node, const char *name, const char *value)
{
    return strcmp(dtb_string(reader->tree, node, name), value) == 0;
}

static bool is_compressed(const struct reader *reader, int image)
{
    return !has_string(reader, image, "compression", "none") &&
           !has_string(reader, image, "compression", "");
}

/* The data lies in the tree, at an offset past the tree, or at a position in the file. */
static bool find_data(const struct reader *reader, int image, struct span *data)
{
    int length;
    const uint8_t *inside = fdt_getprop(reader->tree, image, "data", &length);
    struct optional position = word_property(reader, image, "data-position");
    uint64_t size = word_property(reader, image, "data-size").value;
    uint64_t offset = position.value;

    if (inside) {
        offset = (uint64_t)(inside - (const uint8_t *)reader->tree);
        size = (uint64_t)length;
    } else if (!position.known) {
        offset = ((fdt_totalsize(reader->tree) + 3ULL) & ~3ULL) +
                 word_property(reader, image, "data-offset").value;
    }
    if (!span_holds(reader->file, offset, size))
        return failure("the FIT image is cut short");
    *data = span_slice(reader->file, offset, size);
    if (offset + size > reader->result->size)
        reader->result->size = offset + size;
    return true;
}

static bool check_image(struct reader *reader, int image)
{
    struct span data = {0};
    int hash;

    if (!find_data(reader, image, &data))
        return false;
    fdt_for_each_subnode(hash, reader->tree, image)
    {
        if (!has_string(reader, hash, "algo", "crc32")) {
            reader->result->has_unchecked_hash = true;
            continue;
        }
        reader->checked_size += data.size;
        if (reader->checked_size > MAX_TIMES_CHECKED * (uint64_t)reader->file.size)
            return failure("the FIT image has too many hashes");
        if (word_property(reader, hash, "value").value != libdeflate_crc32(0, data.data, data.size))
            return failure("the FIT image is damaged: wrong CRC of %s",
                           fdt_get_name(reader->tree, image, NULL));
    }
    return true;
}

/* The image that the default configuration, or else the first, names for `role`; or negative. */
static int configured_image(const struct reader *reader, const char *role)
{
    const void *tree = reader->tree;
    int all = fdt_subnode_offset(tree, 0, "configurations");
    const char *chosen = dtb_string(tree, all, "default");

    if (all < 0)
        return all;

    int configuration =
        *chosen ? fdt_subnode_offset(tree, all, chosen) : fdt_first_subnode(tree, all);
    const char *name = dtb_string(tree, configuration, role);
    return *name ? fdt_subnode_offset(tree, reader->images, name) : -FDT_ERR_NOTFOUND;
}

static bool read_tree(struct reader *reader)
{
    struct fit *fit = reader->result;
    int kernel = configured_image(reader, "kernel");
    int dtb = configured_image(reader, "fdt");
    int image;

    fdt_for_each_subnode(image, reader->tree, reader->images)
    {
        if (!check_image(reader, image))
            return false;
        if (kernel < 0 && (has_string(reader, image, "type", "kernel") ||
                           has_string(reader, image, "type", "kernel_noload")))
            kernel = image;
    }
    if (kernel < 0)
        return failure("a FIT image without a kernel");
    if (!has_string(reader, kernel, "arch", "arm"))
        return failure("a FIT image for '%s', not for 32-bit ARM",
                       dtb_string(reader->tree, kernel, "arch"));
    fit->is_compressed = is_compressed(reader, kernel);
    if (has_string(reader, kernel, "type", "kernel"))
        fit->load = word_property(reader, kernel, "load");
    return find_data(reader, kernel, &fit->kernel) &&
           (dtb < 0 || is_compressed(reader, dtb) || find_data(reader, dtb, &fit->dtb));
}

bool fit_read(struct fit *fit, struct span data)
{
    void *tree = dtb_copy(data);

    if (!tree)
        return failure("a FIT image or a device tree that is damaged or cut short");
    *fit = (struct fit){.size = fdt_totalsize(tree)};

    struct reader reader = {fit, data, tree, fdt_subnode_offset(tree, 0, "images"), 0};
    bool done = reader.images < 0 ? failure("a device tree, not a kernel") : read_tree(&reader);
    free(tree);
    return done;
}
