#include "host/container/uimage.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/util/failure.h"

enum { MAGIC = 0x27051956, ARCH_ARM64 = 22, WORD = 4 };

/* Words are big-endian. */
struct header {
    uint32_t magic, header_crc, time, size, load, entry, data_crc;
    uint8_t os, arch, type, compression;
    char name[UIMAGE_NAME_SIZE];
};
_Static_assert(sizeof(struct header) == UIMAGE_HEADER_SIZE, "no padding");

static uint32_t header_crc(struct header header)
{
    header.header_crc = 0;
    return htobe32(libdeflate_crc32(0, &header, sizeof header));
}

static uint32_t data_crc(struct span data)
{
    return htobe32(libdeflate_crc32(0, data.data, data.size));
}

static bool recognise(struct span data)
{
    return span_be32(data, 0) == MAGIC;
}

bool uimage_lacks_only_magic(struct span data)
{
    struct header header;

    if (data.size < sizeof header)
        return false;
    memcpy(&header, data.data, sizeof header);
    header.magic = htobe32(MAGIC);
    return header.header_crc == header_crc(header);
}

static bool holds_uimage(struct span data)
{
    return recognise(span_from(data, UIMAGE_HEADER_SIZE));
}

static bool read_header(struct header *header, struct span data)
{
    if (data.size < sizeof *header)
        return failure("the uImage is cut short");
    memcpy(header, data.data, sizeof *header);
    if (header->header_crc != header_crc(*header))
        return failure("the uImage is damaged: wrong CRC of its header");
    return header->type == UIMAGE_KERNEL || header->type == UIMAGE_MULTI ||
           header->type == UIMAGE_NOLOAD || holds_uimage(data) ||
           failure("a uImage of type %u, such as an initrd or a script, not a kernel",
                   header->type);
}

static bool holds_kernel(struct span data)
{
    struct header header;

    return read_header(&header, data) &&
           (!holds_uimage(data) || read_header(&header, span_from(data, UIMAGE_HEADER_SIZE)));
}

/* The files' sizes come first and end with 0; each file but the last is padded to a word. */
static bool split_files(struct uimage *uimage, struct span data)
{
    size_t kernel_size = span_be32(data, 0);
    size_t table_size = 0;

    while (span_be32(data, table_size) != 0)
        table_size += WORD;

    struct span files = span_from(data, table_size + WORD);
    if (kernel_size == 0 || kernel_size > files.size)
        return failure("the uImage's list of files is damaged");
    uimage->kernel = span_slice(files, 0, kernel_size);
    uimage->other_sizes = span_slice(data, WORD, table_size - WORD);
    uimage->other_files = span_from(files, (kernel_size + WORD - 1) / WORD * WORD);
    return true;
}

static bool read_uimage(struct uimage *uimage, struct span data)
{
    struct header header = {0};

    if (!read_header(&header, data))
        return false;
    if (header.arch != UIMAGE_ARCH_ARM && !holds_uimage(data))
        return failure("a uImage for %s, not for 32-bit ARM",
                       header.arch == ARCH_ARM64 ? "arm64" : "another architecture");

    struct span body = span_slice(data, sizeof header, be32toh(header.size));
    if (body.size != be32toh(header.size))
        return failure("the uImage is cut short: it has %zu of %u bytes", body.size,
                       be32toh(header.size));
    if (header.data_crc != data_crc(body))
        return failure("the uImage is damaged: wrong CRC of its data");

    *uimage = (struct uimage){.time = be32toh(header.time),
                              .load = be32toh(header.load),
                              .entry = be32toh(header.entry),
                              .os = header.os,
                              .arch = header.arch,
                              .holds_uimage = holds_uimage(data),
                              .type = header.type,
                              .is_compressed = header.compression != 0,
                              .kernel = body,
                              .size = sizeof header + body.size};
    memcpy(uimage->name, header.name, sizeof header.name);
    return header.type != UIMAGE_MULTI || split_files(uimage, body);
}

void uimage_write(const struct uimage *uimage, struct bytes *out)
{
    size_t start = out->size;

    bytes_extend(out, sizeof(struct header));
    if (uimage->type == UIMAGE_MULTI) {
        uint32_t kernel_size = htobe32((uint32_t)uimage->kernel.size);

        bytes_append(out, &kernel_size, sizeof kernel_size);
        bytes_append(out, uimage->other_sizes.data, uimage->other_sizes.size);
        bytes_extend(out, WORD);
    }
    bytes_append(out, uimage->kernel.data, uimage->kernel.size);
    if (uimage->other_files.size) {
        bytes_extend(out, -uimage->kernel.size % WORD);
        bytes_append(out, uimage->other_files.data, uimage->other_files.size);
    }

    struct span body = span_from(span_of(*out), start + sizeof(struct header));
    struct header header = {.magic = htobe32(MAGIC),
                            .time = htobe32(uimage->time),
                            .size = htobe32((uint32_t)body.size),
                            .load = htobe32(uimage->load),
                            .entry = htobe32(uimage->entry),
                            .data_crc = data_crc(body),
                            .os = uimage->os,
                            .arch = uimage->arch,
                            .type = uimage->type};
    memcpy(header.name, uimage->name, strlen(uimage->name));
    header.header_crc = header_crc(header);
    memcpy(out->data + start, &header, sizeof header);
}

/* Sunplus's tools put a mark and a signature after the uImage. */
static void open_tail(struct place rest)
{
    enum { MARK_SIZE = 8, SIGNATURE_SIZE = 64 };

    if (span_matches(rest.data, 0, "sign\0\0\0", MARK_SIZE))
        rest = place_after(rest, place_add_signature(rest, MARK_SIZE + SIGNATURE_SIZE)->data.size);
    place_skip(rest);
}

static bool open_uimage(struct place place)
{
    struct found_kernel *found = place.found;
    struct uimage *uimage = arena_new(place.arena, sizeof *uimage);

    if (!read_uimage(uimage, place.data))
        return false;

    struct layer *layer = place_add_layer(place, "uImage", &uimage_container, uimage->size);
    layer->details = uimage;
    if (!found->uimage)
        found->uimage = layer;
    found->run_addr = (struct optional){uimage->type != UIMAGE_NOLOAD, uimage->load};
    found->has_checksum = true;
    if (!container_open_kernel(place_inside(place, layer, uimage->kernel),
                               uimage->is_compressed && !uimage->holds_uimage))
        return false;
    if (uimage->other_files.size)
        place_add_layer(place_inside(place, layer, uimage->other_files), "other files", NULL,
                        uimage->other_files.size);
    open_tail(place_after(place, uimage->size));
    return true;
}

static void choose_addresses(struct uimage *uimage, const struct uimage_request *request,
                             struct warnings *warnings)
{
    if (request->load.known) {
        uimage->entry = uimage->load = request->load.value;
        if (uimage->type == UIMAGE_NOLOAD)
            uimage->type = UIMAGE_KERNEL;
    }
    if (request->entry.known)
        uimage->entry = request->entry.value;

    uint32_t start = uimage->type == UIMAGE_NOLOAD ? 0 : uimage->load;
    /* mkimage -x has the header loaded too. */
    if (uimage->holds_uimage || container_enters_zimage(uimage->entry - start) ||
        uimage->entry - start == UIMAGE_HEADER_SIZE)
        return;
    warnings_add(warnings, "the entry point %#x is not the start of the zImage%s", uimage->entry,
                 request->entry.known ? "" : ", so it has been moved there");
    if (!request->entry.known)
        uimage->entry = start;
}

bool uimage_apply(struct uimage *uimage, const struct uimage_request *request,
                  struct warnings *warnings)
{
    const char *name = request->name;
    const char *epoch = getenv("SOURCE_DATE_EPOCH");

    choose_addresses(uimage, request, warnings);
    if (name && snprintf(uimage->name, sizeof uimage->name, "%s", name) > UIMAGE_NAME_SIZE)
        return failure("--name has %zu bytes, and a uImage holds at most %d", strlen(name),
                       UIMAGE_NAME_SIZE);
    if (epoch && *epoch) {
        unsigned long long time = strtoull(epoch, NULL, 10);

        if (epoch[strspn(epoch, "0123456789")] || time > UINT32_MAX)
            return failure("SOURCE_DATE_EPOCH: '%s' is not a time that a uImage can hold", epoch);
        uimage->time = (uint32_t)time;
    }
    return (uimage->load | uimage->entry) % WORD == 0 || failure(UNALIGNED_LOAD_REFUSAL);
}

static bool rebuild_uimage(const struct layer *layer, const struct rebuilding *rebuilding,
                           struct bytes *out)
{
    struct uimage uimage = *(const struct uimage *)layer->details;
    struct rebuilding inner = *rebuilding;
    struct bytes kernel = {0};

    /* The options are for the outermost header. */
    inner.uimage = &(struct uimage_request){.name = NULL};

    bool done = uimage_apply(&uimage, rebuilding->uimage, rebuilding->warnings) &&
                container_rebuild_inside(layer, &inner, &kernel);

    uimage.kernel = span_of(kernel);
    if (done)
        uimage_write(&uimage, out);
    bytes_free(&kernel);
    return done;
}

const struct container uimage_container = {
    .recognise = recognise,
    .confirm = holds_kernel,
    .is_kept = true,
    .open = open_uimage,
    .rebuild = rebuild_uimage,
};
