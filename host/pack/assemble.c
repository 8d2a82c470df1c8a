#include "host/pack/assemble.h"

#include "host/container/elf.h"
#include "host/pack/efi.h"
#include "host/pack/overlay.h"
#include "host/util/failure.h"
#include "lib/image/overlay.h"

enum { HEAP_SIZE = 65536 }; /* what Linux publishes; no loader is known to read it */

static bool prove_stream(const struct parts *parts, uint32_t *lead)
{
    struct span image = parts->kernel->image;
    struct bytes decoded = {0};
    bool proven =
        codec_run_decoder(parts->codec, parts->stream, (uint32_t)image.size, &decoded, lead) &&
        span_equal(span_of(decoded), image);

    bytes_free(&decoded);
    return proven || failure("the stub's %s decoder does not get the Image back from the stream",
                             parts->codec->name);
}

static bool append_stub(struct bytes *zimage, struct span stub)
{
    struct elf_file elf = {0};
    bool done = elf_read(&elf, stub);

    if (done)
        bytes_append(zimage, elf.flat.data,
                     ((const struct piggy_header *)elf.flat.data)->piggy.descriptor_offset);
    elf_free(&elf);
    return done;
}

static void append_descriptor(struct bytes *zimage, const struct parts *parts, uint32_t lead)
{
    const struct settings *settings = parts->settings;
    struct descriptor descriptor = {
        .version = FORMAT_VERSION,
        .codec = parts->codec->id,
        .flags = settings->flags,
        .stream_size = (uint32_t)parts->stream.size,
        .image_size = (uint32_t)parts->kernel->image.size,
        .lead = lead,
        .workspace_size = parts->codec->workspace_size,
        .zreladdr = settings->zreladdr,
        .machine_id = settings->machine_id,
        .dtb_size = parts->summed_dtb_size,
        .console = settings->console,
        .console_check = format_console_check(&settings->console),
        .write_count = (uint32_t)(settings->writes.size / sizeof(struct register_write)),
    };

    if (descriptor.dtb_size)
        descriptor.dtb_sum = checksum_of(parts->dtbs.data, descriptor.dtb_size, 0);
    bytes_append(zimage, &descriptor, sizeof descriptor);
    bytes_append(zimage, settings->writes.data, settings->writes.size);
    bytes_append(zimage, bytes_text(settings->cmdline), settings->cmdline.size + 1);
    bytes_append(zimage, bytes_text(settings->dropped), settings->dropped.size + 1);
}

static void append_overlay(struct bytes *zimage, struct span stub)
{
    struct span overlay = overlay_of_stub(stub);
    struct descriptor *descriptor =
        (struct descriptor *)format_descriptor((const struct piggy_header *)zimage->data);

    descriptor->overlay_offset = (uint32_t)zimage->size;
    descriptor->overlay_size = (uint32_t)overlay.size;
    overlay_pack(overlay, zimage);
    bytes_align(zimage, ZIMAGE_ALIGNMENT);
}

/* Returns the offset of the size word. */
static uint32_t append_payload(struct bytes *zimage, const struct parts *parts)
{
    uint32_t image_size = (uint32_t)parts->kernel->image.size;

    bytes_append(zimage, parts->stream.data, parts->stream.size);
    if (!parts->codec->ends_with_image_size)
        bytes_append(zimage, &image_size, sizeof image_size);

    size_t size_word_offset = zimage->size - sizeof image_size;
    bytes_align(zimage, ZIMAGE_ALIGNMENT);
    return (uint32_t)size_word_offset;
}

bool assemble_zimage(const struct parts *parts, struct bytes *zimage)
{
    uint32_t lead;

    if (!prove_stream(parts, &lead) || !append_stub(zimage, parts->stub))
        return false;
    append_descriptor(zimage, parts, lead);
    append_overlay(zimage, parts->stub);
    if (zimage->size > OVERLAY_OFFSET)
        return failure("the %s stub has outgrown the place of its overlay", parts->codec->name);
    uint32_t payload_offset = (uint32_t)zimage->size;
    uint32_t size_word_offset = append_payload(zimage, parts);
    if (parts->has_efi_entry)
        efi_add_program(zimage);

    struct piggy_header *header = (struct piggy_header *)zimage->data;
    header->zimage.end = (uint32_t)zimage->size;
    if (parts->kernel->big_endian)
        header->zimage.byte_order = __builtin_bswap32(ZIMAGE_BYTE_ORDER);
    header->size.size_word_offset = size_word_offset;
    header->size.bss_size = parts->kernel->bss_size.value;
    header->size.text_offset = parts->kernel->text_offset.value;
    header->size.heap_size = HEAP_SIZE;

    struct descriptor *descriptor = (struct descriptor *)format_descriptor(header);
    descriptor->payload_offset = payload_offset;
    descriptor->payload_sum =
        checksum_of(zimage->data + payload_offset, header->zimage.end - payload_offset, 0);
    header->piggy.stub_sum = format_stub_sum(header);

    bytes_append(zimage, parts->dtbs.data, parts->dtbs.size);
    if (parts->has_efi_entry)
        efi_add_headers(zimage);
    return true;
}
