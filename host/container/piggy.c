#include "host/container/piggy.h"

#include <string.h>

#include "host/codec/codec.h"
#include "host/container/dtb.h"
#include "host/kernel/image.h"
#include "host/pack/efi.h"
#include "host/util/failure.h"

#define HEADER_WORD(data, field) span_le32(data, offsetof(struct piggy_header, field))

bool piggy_recognise(struct span zimage)
{
    return HEADER_WORD(zimage, piggy.tag) == PIGGY_TAG ||
           (HEADER_WORD(zimage, size.tag) == SIZE_TAG &&
            HEADER_WORD(zimage, piggy.words) == sizeof(struct piggy_tag) / sizeof(uint32_t));
}

static struct span file_of(const struct piggy_header *header)
{
    return (struct span){(const uint8_t *)header, format_file_size(header)};
}

static bool has_sum(struct span data, const struct checksum *expected)
{
    return checksum_matches(data.data, (uint32_t)data.size, expected);
}

/* Whether the settings and the stream lie where they can be read. */
static bool has_sound_layout(const struct piggy_header *header)
{
    const struct descriptor *descriptor = format_descriptor(header);
    uint64_t strings_offset = (uint64_t)header->piggy.descriptor_offset + sizeof *descriptor +
                              (uint64_t)descriptor->write_count * sizeof *descriptor->writes;

    if (descriptor->overlay_offset <= strings_offset ||
        descriptor->payload_offset < descriptor->overlay_offset ||
        !span_holds(file_of(header), descriptor->payload_offset, descriptor->stream_size))
        return false;

    size_t room = descriptor->overlay_offset - (size_t)strings_offset;
    const char *text = format_cmdline(descriptor);

    if (room > MAX_SETTINGS_SIZE + MAX_PACKER_NAME_SIZE)
        return false;
    for (int strings = descriptor->version == 1 ? 2 : 3; strings > 0; strings--) {
        size_t length = strnlen(text, room);

        if (length == room)
            return false;
        text += length + 1;
        room -= length + 1;
    }
    return true;
}

const char *piggy_packer_name(const struct piggy_header *header)
{
    const struct descriptor *descriptor = format_descriptor(header);

    /* Only that release wrote version 1. */
    return descriptor->version == 1 ? "piggy 0.1.0" : format_packer_name(descriptor);
}

/* The banner ends two words before the code: one holds its NUL, the other current_boot. */
static size_t banner_offset(const struct piggy_header *header, struct span banner)
{
    return header->piggy.code_offset - 2 * sizeof(uint32_t) - banner.size;
}

void piggy_put_banner(uint8_t *stub, struct span image)
{
    struct span banner = image_version(image);

    if (banner.size)
        memcpy(stub + banner_offset((const struct piggy_header *)stub, banner), banner.data,
               banner.size);
}

bool piggy_check_sums(struct span zimage)
{
    const struct piggy_header *header = (const void *)zimage.data;

    if (zimage.size < sizeof *header || !format_stub_size(header, header, format_file_size(header)))
        return failure("the zImage's header is damaged");

    const struct descriptor *descriptor = format_descriptor(header);
    if (descriptor->version < 1 || descriptor->version > FORMAT_VERSION)
        return failure("format version %u: the zImage is damaged, or from a newer piggy",
                       descriptor->version);
    if (descriptor->image_size > MAX_IMAGE_SIZE)
        return failure(ZIMAGE_CLAIM_REFUSAL, descriptor->image_size);
    if (!has_sound_layout(header) || descriptor->image_size == 0)
        return failure("the zImage's descriptor is damaged");
    if (!format_stub_sum_matches(header))
        return failure("the stub is damaged: wrong checksum");
    return has_sum(span_from(zimage, descriptor->payload_offset), &descriptor->payload_sum) ||
           failure("the payload is damaged: wrong checksum");
}

static struct span stream_of(const struct piggy_header *header)
{
    const struct descriptor *descriptor = format_descriptor(header);

    return span_slice(file_of(header), descriptor->payload_offset, descriptor->stream_size);
}

static bool run_stub_decoder(const struct piggy_header *header, struct bytes *image)
{
    const struct descriptor *descriptor = format_descriptor(header);
    const struct codec *codec = codec_by_id(descriptor->codec);
    uint32_t lead;

    return codec_run_decoder(codec, stream_of(header), descriptor->image_size, image, &lead) ||
           failure("the payload is whole, but the %s decoder rejects it", codec->name);
}

bool piggy_decode(const struct piggy_header *header, struct payload *payload, struct bytes *image)
{
    const struct descriptor *descriptor = format_descriptor(header);
    const struct codec *codec = codec_by_id(descriptor->codec);
    struct span stream = stream_of(header);
    const struct stream_format *format = stream_recognise(stream);

    if (!codec)
        return failure("codec %u: the zImage is from a newer piggy", descriptor->codec);
    *payload = (struct payload){codec->name, stream, .has_checksum = true};
    if (format && strcmp(format->name, codec->name) == 0)
        return stream_decode(format, &stream, descriptor->image_size, image);
    return run_stub_decoder(header, image);
}

bool piggy_check_dtb(const struct piggy_header *header, struct span dtbs)
{
    const struct descriptor *descriptor = format_descriptor(header);
    struct bytes aligned = {0};

    if (descriptor->dtb_size == 0)
        return true;
    if (descriptor->dtb_size > dtbs.size)
        return failure("the device tree that was packed with it is missing or cut short");
    bytes_append(&aligned, dtbs.data, descriptor->dtb_size);

    bool whole = has_sum(span_of(aligned), &descriptor->dtb_sum);
    bytes_free(&aligned);
    return whole || failure("the device tree is damaged: wrong checksum");
}

static bool check_first_stack(const struct piggy_header *header, struct span image, uint8_t *copy)
{
    struct span banner = image_version(image);
    size_t offset = banner_offset(header, banner);

    if (format_descriptor(header)->version > 1 && banner.size) {
        if (offset >= header->piggy.code_offset ||
            !span_matches(file_of(header), offset, banner.data, banner.size))
            return failure("the stub is damaged: its copy of the kernel's banner has changed");
        memset(copy + offset, 0, banner.size);
    }
    if (header->zimage.pe_offset && !efi_clear_headers(header, copy))
        return failure("the headers of the EFI entry are damaged");
    for (size_t at = offsetof(struct piggy_header, table_end); at < header->piggy.code_offset; at++)
        if (copy[at] != 0)
            return failure("the stub is damaged: byte %#zx is not zero", at);
    return true;
}

/* Compares with what the packer writes there. */
static bool check_unsummed(const struct piggy_header *header, struct span image)
{
    struct bytes copy = {0};

    for (size_t i = 0; i < sizeof header->zimage.nops / sizeof *header->zimage.nops; i++)
        if (header->zimage.nops[i] != (header->zimage.pe_offset && i < 2 ? EFI_NOP : ARM_NOP))
            return failure("the stub is damaged: word %zu of its no-ops has changed", i);
    bytes_append(&copy, header, header->piggy.code_offset);

    bool whole = check_first_stack(header, image, copy.data);
    bytes_free(&copy);
    return whole;
}

bool piggy_check_rest(const struct piggy_header *header, struct span image, struct span dtbs)
{
    bool reads_tree = dtbs.size && format_takes_trailing_tree(format_descriptor(header));
    struct bytes decoded = {0};
    bool sound = check_unsummed(header, image) && (!reads_tree || dtb_size_to_stub(dtbs)) &&
                 run_stub_decoder(header, &decoded) &&
                 (span_equal(span_of(decoded), image) ||
                  failure("the stub's decoder and the system's library give different kernels"));

    bytes_free(&decoded);
    return sound;
}
