#include "host/pack/assemble.h"

#include "host/container/piggy.h"
#include "host/pack/efi.h"
#include "host/pack/overlay.h"
#include "host/pack/parts.h"
#include "host/util/failure.h"

enum { HEAP_SIZE = 65536 }; /* what Linux publishes; no loader is known to read it */

static const char packer_name[] = "piggy " PIGGY_VERSION;
_Static_assert(sizeof packer_name + sizeof(struct checksum) <= MAX_PACKER_NAME_SIZE,
               "readers refuse a longer one");

static bool prove_stream(const struct recipe *recipe, uint32_t *lead)
{
    struct span image = recipe->kernel.image;
    struct bytes decoded = {0};
    bool proven =
        codec_run_decoder(recipe->codec, recipe->stream, (uint32_t)image.size, &decoded, lead) &&
        span_equal(span_of(decoded), image);

    bytes_free(&decoded);
    return proven || failure("the stub's %s decoder does not get the Image back from the stream",
                             recipe->codec->name);
}

static void append_descriptor(struct bytes *zimage, const struct recipe *recipe, uint32_t lead)
{
    const struct settings *settings = &recipe->settings;
    struct descriptor descriptor = {
        .version = FORMAT_VERSION,
        .codec = recipe->codec->id,
        .flags = settings->flags,
        .stream_size = (uint32_t)recipe->stream.size,
        .image_size = (uint32_t)recipe->kernel.image.size,
        .lead = lead,
        .workspace_size = recipe->codec->workspace_size,
        .zreladdr = settings->zreladdr,
        .machine_id = settings->machine_id,
        .dtb_size = recipe->summed_dtb_size,
        .console = settings->console,
        .console_check = format_console_check(&settings->console),
        .write_count = (uint32_t)(settings->writes.size / sizeof(struct register_write)),
    };

    if (descriptor.dtb_size)
        descriptor.dtb_sum = checksum_of(recipe->dtbs.data, descriptor.dtb_size, 0);
    bytes_append(zimage, &descriptor, sizeof descriptor);
    bytes_append(zimage, settings->writes.data, settings->writes.size);
    bytes_append(zimage, bytes_text(settings->cmdline), settings->cmdline.size + 1);
    bytes_append(zimage, bytes_text(settings->names), settings->names.size + 1);
    bytes_append(zimage, packer_name, sizeof packer_name);
    if (settings->flags & FLAG_TRACE) {
        struct bytes aligned = {0};

        bytes_append(&aligned, recipe->kernel.image.data, recipe->kernel.image.size);
        struct checksum sum = checksum_of(aligned.data, descriptor.image_size, 0);

        bytes_append(zimage, &sum, sizeof sum);
        bytes_free(&aligned);
    }
}

static void append_overlay(struct bytes *zimage, struct span overlay)
{
    struct descriptor *descriptor =
        (struct descriptor *)format_descriptor((const struct piggy_header *)zimage->data);

    descriptor->overlay_offset = (uint32_t)zimage->size;
    descriptor->overlay_size = (uint32_t)overlay.size;
    overlay_pack(overlay, zimage);
    bytes_align(zimage, ZIMAGE_ALIGNMENT);
}

/* Returns the offset of the size word. */
static uint32_t append_payload(struct bytes *zimage, const struct recipe *recipe)
{
    uint32_t image_size = (uint32_t)recipe->kernel.image.size;

    bytes_append(zimage, recipe->stream.data, recipe->stream.size);
    if (!recipe->codec->ends_with_image_size)
        bytes_append(zimage, &image_size, sizeof image_size);

    size_t size_word_offset = zimage->size - sizeof image_size;
    bytes_align(zimage, ZIMAGE_ALIGNMENT);
    return (uint32_t)size_word_offset;
}

static bool append_rom_data(struct bytes *zimage, const struct recipe *recipe)
{
    static const uint8_t erased = 0xff;

    if (!recipe->rom_data.size)
        return true;
    if (zimage->size > recipe->rom_data_offset)
        return failure("the kernel ends %zu bytes into the ROM data that must stay at offset %#zx; "
                       "give a denser --codec, or --discard data",
                       zimage->size - recipe->rom_data_offset, recipe->rom_data_offset);
    while (zimage->size < recipe->rom_data_offset)
        bytes_append(zimage, &erased, sizeof erased);
    bytes_append(zimage, recipe->rom_data.data, recipe->rom_data.size);
    bytes_align(zimage, ZIMAGE_ALIGNMENT);
    return true;
}

bool assemble_zimage(const struct recipe *recipe, struct packed *packed)
{
    struct bytes *zimage = &packed->zimage;
    uint32_t lead;

    if (!prove_stream(recipe, &lead) || !parts_link_stub(recipe, &packed->stub))
        return false;
    bytes_append(zimage, packed->stub.plain.data, packed->stub.plain.size);
    piggy_put_banner(zimage->data, recipe->kernel.image);
    append_descriptor(zimage, recipe, lead);
    append_overlay(zimage, span_of(packed->stub.overlay));

    uint32_t payload_offset = (uint32_t)zimage->size;
    uint32_t size_word_offset = append_payload(zimage, recipe);
    if (recipe->has_efi_entry)
        efi_add_program(zimage, recipe->efi_traits, recipe->kernel.image);
    if (!append_rom_data(zimage, recipe))
        return false;

    struct piggy_header *header = (struct piggy_header *)zimage->data;
    header->zimage.start = recipe->settings.rom_addr;
    header->zimage.end = header->zimage.start + (uint32_t)zimage->size;
    if (recipe->kernel.order == ORDER_BE8)
        header->zimage.byte_order = __builtin_bswap32(ZIMAGE_BYTE_ORDER);
    header->size.size_word_offset = size_word_offset;
    header->size.bss_size = recipe->kernel.bss_size.value;
    header->size.text_offset = recipe->kernel.text_offset.value;
    header->size.heap_size = HEAP_SIZE;

    struct descriptor *descriptor = (struct descriptor *)format_descriptor(header);
    descriptor->payload_offset = payload_offset;
    descriptor->payload_sum =
        checksum_of(zimage->data + payload_offset, format_file_size(header) - payload_offset, 0);
    header->piggy.stub_sum = format_stub_sum(header);

    bytes_append(zimage, recipe->dtbs.data, recipe->dtbs.size);
    if (recipe->has_efi_entry)
        efi_add_headers(zimage);
    return true;
}

void packed_free(struct packed *packed)
{
    bytes_free(&packed->zimage);
    stub_free(&packed->stub);
}
