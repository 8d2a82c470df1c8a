/*
 * Android's boot.img, versions 0 to 2. The header has a page to itself, and each section that is
 * not empty starts a new page. Qualcomm's variant of version 0 ends with a table of device trees,
 * whose size stands where later headers have their version.
 */
#include <sha1.h>
#include <sha2.h>
#include <string.h>

#include "host/container/container.h"
#include "host/util/failure.h"

#define SAMSUNG_MARK "SEANDROIDENFORCE"

/* Offsets in the header. */
enum {
    KERNEL_SIZE = 8,
    KERNEL_ADDR = 12,
    RAMDISK_SIZE = 16,
    SECOND_SIZE = 24,
    TAGS_ADDR = 32,
    PAGE_SIZE = 36,
    VERSION_OR_TABLE_SIZE = 40,
    ID = 576,
    OVERLAYS_SIZE = 1632,
    OVERLAYS_OFFSET = 1636,
    DTB_SIZE = 1648,
};

enum { ID_SIZE = 32, MAX_SECTIONS = 5, FIRST_SECTIONS = 3 };
enum { LAST_VERSION_READ = 2, LEAST_TABLE_SIZE = 16, LEAST_PAGE = 2048, GREATEST_PAGE = 1 << 20 };

struct section {
    const char *kind;
    size_t size_field;
    struct span data;
};

/* The id is a hash of each section followed by its size, in one of these ways. */
static const struct id_scheme {
    bool is_sha256;
    bool has_only_first_sections; /* as some of Qualcomm's tools have it */
    bool covers_header;           /* from TAGS_ADDR up to the id, as Rockchip's loaders want */
} id_schemes[] = {
    {0}, {.is_sha256 = true}, {.has_only_first_sections = true}, {.covers_header = true}};

struct boot_image {
    struct span header; /* the whole page */
    struct section sections[MAX_SECTIONS];
    size_t section_count;
    const struct id_scheme *id_scheme;
    bool has_samsung_mark;
};

static bool recognise(struct span data)
{
    return span_matches(data, 0, "ANDROID!", 8);
}

/* A loader's code has the magic too. */
static bool has_page_size(struct span data)
{
    uint32_t size = span_le32(data, PAGE_SIZE);

    return size >= LEAST_PAGE && size <= GREATEST_PAGE && (size & (size - 1)) == 0;
}

static void add_section(struct boot_image *image, const char *kind, size_t size_field)
{
    image->sections[image->section_count++] =
        (struct section){.kind = kind, .size_field = size_field};
}

/* Leaves `rest` after the last page. Tools do not always fill that. */
static bool read_image(struct boot_image *image, struct span *rest)
{
    uint32_t version = span_le32(*rest, VERSION_OR_TABLE_SIZE);
    uint32_t page_size = span_le32(*rest, PAGE_SIZE);

    if (version > LAST_VERSION_READ && version < LEAST_TABLE_SIZE)
        return failure("an Android boot image of version %u; piggy reads 0 to 2", version);
    if (!has_page_size(*rest) || page_size > rest->size)
        return failure("the Android boot image is damaged or cut short");
    add_section(image, "kernel", KERNEL_SIZE);
    add_section(image, "ramdisk", RAMDISK_SIZE);
    add_section(image, "second stage", SECOND_SIZE);
    if (version >= LEAST_TABLE_SIZE)
        add_section(image, "tree table", VERSION_OR_TABLE_SIZE);
    if (version == 1 || version == 2)
        add_section(image, "overlays", OVERLAYS_SIZE);
    if (version == 2)
        add_section(image, "DTB", DTB_SIZE);

    image->header = span_slice(*rest, 0, page_size);
    *rest = span_from(*rest, page_size);
    for (struct section *section = image->sections;
         section < image->sections + image->section_count; section++) {
        uint32_t size = span_le32(image->header, section->size_field);

        if (size > rest->size)
            return failure("the Android boot image is cut short");
        section->data = span_slice(*rest, 0, size);
        *rest = span_from(span_from(*rest, size), -size % page_size);
    }
    return true;
}

struct hasher {
    bool is_sha256;
    SHA1_CTX sha1;
    SHA2_CTX sha256;
};

static void hash(struct hasher *hasher, const void *data, size_t size)
{
    if (hasher->is_sha256)
        SHA256Update(&hasher->sha256, data, size);
    else
        SHA1Update(&hasher->sha1, data, size);
}

/* SHA-1 leaves the last 12 bytes of `id` as they are. */
static void make_id(const struct boot_image *image, const struct id_scheme *scheme,
                    uint8_t id[ID_SIZE])
{
    struct hasher hasher = {.is_sha256 = scheme->is_sha256};

    SHA1Init(&hasher.sha1);
    SHA256Init(&hasher.sha256);
    for (size_t i = 0;
         i < (scheme->has_only_first_sections ? FIRST_SECTIONS : image->section_count); i++) {
        uint32_t size = (uint32_t)image->sections[i].data.size;

        hash(&hasher, image->sections[i].data.data, size);
        hash(&hasher, &size, sizeof size);
    }
    if (scheme->covers_header)
        hash(&hasher, image->header.data + TAGS_ADDR, ID - TAGS_ADDR);
    if (scheme->is_sha256)
        SHA256Final(id, &hasher.sha256);
    else
        SHA1Final(id, &hasher.sha1);
}

static const struct id_scheme *find_id_scheme(const struct boot_image *image)
{
    for (size_t i = 0; i < sizeof id_schemes / sizeof *id_schemes; i++) {
        uint8_t id[ID_SIZE];

        make_id(image, &id_schemes[i], memcpy(id, image->header.data + ID, sizeof id));
        if (span_matches(image->header, ID, id, sizeof id))
            return &id_schemes[i];
    }
    return NULL;
}

/* Verified Boot 1 appends a DER sequence; version 2 a vbmeta block, and a footer that ends the
 * file. */
static size_t signature_size(struct span rest)
{
    enum { DER_HEADER_SIZE = 4, FOOTER_SIZE = 64 };

    if (span_matches(rest, rest.size - FOOTER_SIZE, "AVBf", 4))
        return rest.size;
    return span_matches(rest, 0, "\x30\x82", 2) ? DER_HEADER_SIZE + (span_be32(rest, 0) & 0xffff)
                                                : 0;
}

static void open_tail(struct boot_image *image, struct place rest)
{
    image->has_samsung_mark = span_matches(rest.data, 0, SAMSUNG_MARK, strlen(SAMSUNG_MARK));
    if (image->has_samsung_mark) {
        place_add_layer(rest, "Samsung mark", NULL, strlen(SAMSUNG_MARK));
        rest = place_after(rest, strlen(SAMSUNG_MARK));
    }
    if (signature_size(rest.data))
        rest = place_after(rest, place_add_signature(rest, signature_size(rest.data))->data.size);
    place_skip(rest);
}

static bool open_android(struct place place)
{
    struct boot_image *image = arena_new(place.arena, sizeof *image);
    struct span rest = place.data;

    if (!read_image(image, &rest))
        return false;
    image->id_scheme = find_id_scheme(image);
    /* Most loaders ignore the id, and tools such as abootimg leave it stale. */
    if (!image->id_scheme) {
        warnings_add(
            place.warnings,
            "the boot image's id is not a hash of its content: it was edited, or is damaged");
        image->id_scheme = id_schemes;
    } else {
        place.found->has_checksum = true;
    }
    place.found->run_addr = known(span_le32(image->header, KERNEL_ADDR));

    struct layer *layer =
        place_add_layer(place, "Android", &android_container, place.data.size - rest.size);
    layer->details = image;
    if (!container_open_kernel(place_inside(place, layer, image->sections[0].data), false))
        return false;
    for (const struct section *section = image->sections + 1;
         section < image->sections + image->section_count; section++) {
        if (section->data.size)
            place_add_layer(place_inside(place, layer, section->data), section->kind, NULL,
                            section->data.size);
        if (section->size_field == DTB_SIZE)
            place.found->container_dtbs = section->data;
    }
    open_tail(image, place_of(place, rest));
    return true;
}

static void write_image(const struct boot_image *image, struct bytes *out)
{
    size_t start = out->size;

    bytes_append(out, image->header.data, image->header.size);
    bytes_put_le32(out, start + KERNEL_SIZE, (uint32_t)image->sections[0].data.size);
    make_id(image, image->id_scheme, out->data + start + ID);
    for (const struct section *section = image->sections;
         section < image->sections + image->section_count; section++) {
        if (section->size_field == OVERLAYS_SIZE && section->data.size)
            bytes_put_le32(out, start + OVERLAYS_OFFSET, (uint32_t)(out->size - start));
        bytes_append(out, section->data.data, section->data.size);
        bytes_extend(out, -section->data.size % image->header.size);
    }
    if (image->has_samsung_mark)
        bytes_append(out, SAMSUNG_MARK, strlen(SAMSUNG_MARK));
}

static bool rebuild_android(const struct layer *layer, const struct rebuilding *rebuilding,
                            struct bytes *out)
{
    struct boot_image image = *(const struct boot_image *)layer->details;
    struct bytes kernel = {0};
    bool done = container_rebuild_inside(layer, rebuilding, &kernel);

    image.sections[0].data = span_of(kernel);
    if (done)
        write_image(&image, out);
    bytes_free(&kernel);
    return done;
}

const struct container android_container = {
    .recognise = recognise,
    .confirm = has_page_size,
    .is_kept = true,
    .open = open_android,
    .rebuild = rebuild_android,
};
