/* U-Boot's Flattened Image Tree: the kernel and device tree of its default configuration. */
#include <libdeflate.h>
#include <libfdt.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/container/container.h"
#include "host/container/dtb.h"
#include "host/util/failure.h"

/* Images may overlap; without a bound, a small file could ask for endless checking. */
enum { MAX_TIMES_CHECKED = 8 };

typedef char *hash_function(const uint8_t *data, size_t size, char *hex);

struct fit {
    struct span kernel;
    bool is_compressed;
    struct optional load;
    struct span dtb; /* empty if there is none, or it is compressed */
    size_t size;     /* with any data that is stored after the tree */
    bool is_kernel_hashed;
    bool has_unchecked_node; /* a signature, or a hash that we do not know */
};

struct reader {
    struct fit *result;
    struct span file;
    const void *tree;
    int images;
    uint64_t checked_size;
};

static bool has_images(struct span data)
{
    void *tree = dtb_recognise(data) ? dtb_copy(data) : NULL;
    bool has = tree && fdt_subnode_offset(tree, 0, "images") >= 0;

    free(tree);
    return has;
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
    *data = span_slice(reader->file, (size_t)offset, (size_t)size);
    if (offset + size > reader->result->size)
        reader->result->size = (size_t)(offset + size);
    return true;
}

static char *crc32_in_hex(const uint8_t *data, size_t size, char *hex)
{
    sprintf(hex, "%08x", libdeflate_crc32(0, data, size));
    return hex;
}

static hash_function *hash_by_name(const char *name)
{
    static const struct {
        const char *name;
        hash_function *function;
    } hashes[] = {{"crc32", crc32_in_hex}, {"md5", MD5Data},       {"sha1", SHA1Data},
                  {"sha256", SHA256Data},  {"sha384", SHA384Data}, {"sha512", SHA512Data}};

    for (size_t i = 0; i < sizeof hashes / sizeof *hashes; i++)
        if (strcmp(hashes[i].name, name) == 0)
            return hashes[i].function;
    return NULL;
}

static bool has_value(const struct reader *reader, int node, const char *hex)
{
    char expected[SHA512_DIGEST_STRING_LENGTH] = "";
    int size;
    const uint8_t *value = fdt_getprop(reader->tree, node, "value", &size);

    for (int i = 0; value && size <= SHA512_DIGEST_LENGTH && i < size; i++)
        sprintf(&expected[2 * i], "%02x", value[i]);
    return strcmp(expected, hex) == 0;
}

static bool check_image(struct reader *reader, int image, bool *is_hashed)
{
    struct span data = {0};
    char hex[SHA512_DIGEST_STRING_LENGTH];
    int node;

    if (!find_data(reader, image, &data))
        return false;
    fdt_for_each_subnode(node, reader->tree, image)
    {
        const char *algorithm = dtb_string(reader->tree, node, "algo");
        hash_function *hash = hash_by_name(algorithm);

        reader->result->has_unchecked_node |= !hash;
        if (!hash)
            continue;
        reader->checked_size += data.size;
        if (reader->checked_size > MAX_TIMES_CHECKED * (uint64_t)reader->file.size)
            return failure("the FIT image has too many hashes");
        if (!has_value(reader, node, hash(data.data, data.size, hex)))
            return failure("the FIT image is damaged: wrong %s of %s", algorithm,
                           fdt_get_name(reader->tree, image, NULL));
        *is_hashed = true;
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
        bool is_hashed = false;

        if (!check_image(reader, image, &is_hashed))
            return false;
        if (kernel < 0 && (has_string(reader, image, "type", "kernel") ||
                           has_string(reader, image, "type", "kernel_noload")))
            kernel = image;
        fit->is_kernel_hashed |= is_hashed && image == kernel;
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

static bool read_fit(struct fit *fit, struct span data)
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

static bool open_fit(struct place place)
{
    struct found_kernel *found = place.found;
    struct fit fit = {0};

    if (!read_fit(&fit, place.data))
        return false;
    warnings_add(place.warnings, "only the kernel of the FIT image is carried over, without its "
                                 "other images or signatures; mkimage makes a new one");
    found->has_checksum |= fit.is_kernel_hashed;
    found->has_unchecked_signature |= fit.has_unchecked_node;
    found->fit_dtb = fit.dtb;
    found->run_addr = fit.load;

    struct layer *layer = place_add_layer(place, "FIT", &fit_container, fit.size);
    if (!container_open_kernel(place_inside(place, layer, fit.kernel), fit.is_compressed))
        return false;
    if (fit.dtb.size)
        place_add_layer(place_inside(place, layer, fit.dtb), "DTB", NULL, fit.dtb.size);
    place_skip(place_after(place, fit.size));
    return true;
}

const struct container fit_container = {
    .recognise = dtb_recognise,
    .confirm = has_images,
    .is_costly_to_confirm = true,
    .open = open_fit,
    .rebuild = container_rebuild_inside,
};
