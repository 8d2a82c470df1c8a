#include "host/container/zimage.h"

#include "host/container/container.h"
#include "host/container/piggy.h"
#include "host/kernel/image.h"
#include "host/util/failure.h"
#include "lib/image/format.h"

#define HEADER_WORD(data, field) header_word(data, offsetof(struct zimage_header, field))
#define TAG_WORD(tag, field) span_le32(tag, offsetof(struct size_tag, field))
#define THUMB_NOP_W 0x8000f3af
#define OLD_EFI_NOP 0x13105a4d /* "MZ" in a test whose result goes unused */

enum { MAX_TABLE_ENTRIES = 16, MAX_STREAMS_TRIED = 16 };

enum { PE_CERTIFICATES = 152 }; /* where a PE32 header has their offset and size */

static bool is_be32(struct span data)
{
    return span_be32(data, offsetof(struct zimage_header, magic)) == ZIMAGE_MAGIC;
}

/* BE8 keeps the header little-endian. */
static uint32_t header_word(struct span data, size_t offset)
{
    return is_be32(data) ? span_be32(data, offset) : span_le32(data, offset);
}

bool zimage_recognise(struct span data)
{
    return HEADER_WORD(data, magic) == ZIMAGE_MAGIC;
}

bool zimage_has_nops(struct span data)
{
    uint32_t nop = HEADER_WORD(data, nops[3]);

    return (nop == ARM_NOP || nop == OLD_EFI_NOP || nop == THUMB_NOP_W) &&
           HEADER_WORD(data, nops[4]) == nop;
}

bool zimage_is_sure(struct span data)
{
    return zimage_recognise(data) && zimage_has_nops(data);
}

static void read_size_tag(struct zimage *zimage, struct span tag)
{
    /* Older files stop after the bss size, and some of them declare two words. */
    zimage->size_word_offset = known(TAG_WORD(tag, size_word_offset));
    zimage->image_size = known(span_le32(zimage->file, zimage->size_word_offset.value));
    zimage->bss_size = known(TAG_WORD(tag, bss_size));
    if (TAG_WORD(tag, words) > offsetof(struct size_tag, text_offset) / 4)
        zimage->text_offset = known(TAG_WORD(tag, text_offset));
}

static void read_table(struct zimage *zimage)
{
    struct span entry = span_from(zimage->file, HEADER_WORD(zimage->file, table_offset));

    if (HEADER_WORD(zimage->file, table_magic) != ZIMAGE_TABLE_MAGIC)
        return;
    for (int i = 0; i < MAX_TABLE_ENTRIES && TAG_WORD(entry, words); i++) {
        if (TAG_WORD(entry, tag) == SIZE_TAG)
            read_size_tag(zimage, entry);
        entry = span_from(entry, TAG_WORD(entry, words) * sizeof(uint32_t));
    }
}

static void read_pe_header(struct zimage *zimage, struct span data)
{
    struct span pe = span_from(zimage->file, HEADER_WORD(data, pe_offset));

    if (!span_matches(data, 0, "MZ", 2) || !span_matches(pe, 0, "PE\0", 4))
        return;
    zimage->has_efi_entry = true;
    zimage->signature = span_slice(data, span_le32(pe, PE_CERTIFICATES),
                                   span_le32(pe, PE_CERTIFICATES + sizeof(uint32_t)));
}

/* Early BE8 kernels have the header of BE32, but their no-ops are little-endian. */
static enum byte_order byte_order_of(struct span data)
{
    if (is_be32(data))
        return span_le32(data, 0) == ARM_NOP ? ORDER_BE8 : ORDER_BE32;
    return HEADER_WORD(data, byte_order) == __builtin_bswap32(ZIMAGE_BYTE_ORDER) ? ORDER_BE8
                                                                                 : ORDER_LITTLE;
}

static bool read_header(struct zimage *zimage, struct span data)
{
    uint32_t size = HEADER_WORD(data, end) - HEADER_WORD(data, start);

    if (data.size < sizeof(struct zimage_header))
        return failure("the zImage is cut short");
    if (size < sizeof(struct zimage_header))
        return failure("the zImage is damaged: its header gives it %u bytes", size);
    if (size > data.size)
        return failure("the zImage is cut short: it has %zu of %u bytes", data.size, size);
    *zimage = (struct zimage){
        .file = span_slice(data, 0, size),
        .rom_addr = HEADER_WORD(data, start),
        .order = byte_order_of(data),
    };
    if (zimage->order != ORDER_BE32)
        read_table(zimage);
    read_pe_header(zimage, data);
    return true;
}

/*
 * Without a table, a stream must be followed by its size or end with it. It must also be the
 * kernel, not a file inside a kernel whose own stream is damaged.
 */
static bool is_kernel(const struct zimage *zimage, struct span stream, struct span image)
{
    size_t end = (size_t)(stream.data - zimage->file.data) + stream.size;

    return zimage->image_size.known ||
           (image.size &&
            (span_le32(zimage->file, end) == image.size ||
             span_le32(zimage->file, end - sizeof(uint32_t)) == image.size) &&
            (image_recognise(image) || stream.size > zimage->file.size / 2));
}

static bool try_stream(const struct zimage *zimage, const struct stream_format *format,
                       struct span start, struct payload *payload, struct bytes *image)
{
    struct span rest = start;

    image->size = 0;
    if (!stream_decode(format, &rest, zimage->image_size.value, image))
        return false;
    *payload = (struct payload){format->name, span_slice(start, 0, start.size - rest.size),
                                format->has_checksum};
    return is_kernel(zimage, payload->stream, span_of(*image));
}

/* The wrapper's code holds magic numbers too, so only a stream that decodes counts. */
static bool decode_linux(const struct zimage *zimage, struct payload *payload, struct bytes *image)
{
    unsigned tried = 0;

    if (zimage->image_size.value > MAX_IMAGE_SIZE)
        return failure(ZIMAGE_CLAIM_REFUSAL, zimage->image_size.value);
    if (zimage->image_size.known && zimage->image_size.value == 0)
        return failure("the zImage is damaged: its table gives no size for the kernel");
    for (size_t at = 0; at < zimage->file.size && tried < MAX_STREAMS_TRIED; at++) {
        struct span start = span_from(zimage->file, at);
        const struct stream_format *format = stream_recognise(start);

        if (format && try_stream(zimage, format, start, payload, image))
            return true;
        tried += format != NULL;
    }
    if (zimage->order == ORDER_BE32)
        return failure(
            "a BE32 zImage that is damaged, or another with its bytes swapped: no stream "
            "in it decodes to a kernel");
    return failure("the zImage is damaged: no stream in it decodes to a kernel");
}

static bool decode_piggy(struct found_kernel *found, struct bytes *image)
{
    if (!piggy_check_sums(found->zimage->file))
        return false;
    found->piggy = (const struct piggy_header *)found->zimage->file.data;
    return piggy_decode(found->piggy, &found->payload, image);
}

static struct place take_signature(struct place rest, struct span signature)
{
    if (!signature.size || signature.data < rest.data.data)
        return rest;

    size_t gap = (size_t)(signature.data - rest.data.data);
    place_skip(place_of(rest, span_slice(rest.data, 0, gap)));
    place_add_signature(place_after(rest, gap), signature.size);
    return place_after(rest, gap + signature.size);
}

static void read_wrapper_code(struct place place, struct zimage *zimage)
{
    struct code code = {zimage->file, zimage->order};

    zimage->zreladdr = zreladdr_read(code);
    if (zimage->zreladdr.table_use)
        zimage->machine_id = machine_id_read(code, zimage->zreladdr.table_use);
    place.found->machine_id = either(zimage->machine_id.forced, place.found->machine_id);
}

/* A wrapper's own table and variables follow the stream too, but are far smaller. */
static struct span rom_data_of(const struct found_kernel *found)
{
    enum { MAX_WRAPPER_DATA = 8 << 10, ERASED = 0xff };
    const struct piggy_header *piggy = found->piggy;
    struct span file = found->zimage->file, stream = found->payload.stream;
    size_t offset = (size_t)(stream.data - file.data) + stream.size;

    if (piggy ? !(format_descriptor(piggy)->flags & FLAG_RUNS_FROM_ROM) : !found->zimage->rom_addr)
        return (struct span){0};
    if (file.size - offset <= MAX_WRAPPER_DATA && !piggy)
        return (struct span){0};
    if (piggy) {
        offset = piggy->size.size_word_offset + sizeof(uint32_t);
        offset += -offset % ZIMAGE_ALIGNMENT;
        while (offset < file.size && file.data[offset] == ERASED)
            offset++;
    }
    return span_from(file, offset);
}

/* What the wrapper knows of its kernel. */
static struct kernel kernel_of(const struct zimage *zimage)
{
    bool is_cortex_m = HEADER_WORD(zimage->file, nops[3]) == THUMB_NOP_W;

    return (struct kernel){.text_offset = either(zimage->text_offset, zimage->zreladdr.text_offset),
                           .bss_size = zimage->bss_size,
                           .order = zimage->order,
                           .refusal = is_cortex_m ? CORTEX_M_REFUSAL : NULL};
}

static bool open_zimage(struct place place)
{
    struct found_kernel *found = place.found;
    struct zimage *zimage = arena_new(place.arena, sizeof *zimage);
    struct bytes image = {0};

    place = place_word_aligned(place);
    if (!read_header(zimage, place.data))
        return false;
    found->zimage = zimage;

    bool decoded = piggy_recognise(zimage->file) ? decode_piggy(found, &image)
                                                 : decode_linux(zimage, &found->payload, &image);
    arena_keep(place.arena, image);
    if (!decoded)
        return false;
    if (!found->piggy)
        read_wrapper_code(place, zimage);
    zimage->rom_data = rom_data_of(found);
    found->kernel = kernel_of(zimage);
    found->run_addr.known = false;

    struct layer *layer = place_add_layer(place, found->piggy ? "piggy zImage" : "Linux zImage",
                                          &zimage_container, zimage->file.size);
    struct place stream = place_inside(place, layer, found->payload.stream);
    if (!container_take_image(
            place_decoded(stream, place_add_stream(stream, found->payload), span_of(image))))
        return false;
    if (zimage->rom_data.size)
        place_add_layer(place_inside(place, layer, zimage->rom_data), "ROM data", NULL,
                        zimage->rom_data.size)
            ->is_unchecked = !found->piggy;
    place_skip(
        take_signature(place_take_dtbs(place_after(place, zimage->file.size)), zimage->signature));
    return true;
}

const struct container zimage_container = {
    .recognise = zimage_recognise,
    .confirm = zimage_has_nops,
    .open = open_zimage,
    .rebuild = container_rebuild_inside,
};
