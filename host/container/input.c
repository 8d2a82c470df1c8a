/* Opens one container after another. Each open_ function records its layer and opens the next. */
#include "host/container/input.h"

#include <stdlib.h>
#include <string.h>

#include "host/container/dtb.h"
#include "host/container/fit.h"
#include "host/container/foreign.h"
#include "host/container/piggy.h"
#include "host/container/probe.h"
#include "host/kernel/image.h"
#include "host/util/failure.h"

/* Bytes to open, and what the containers around them have said. */
struct place {
    struct span data;
    size_t offset; /* as in struct layer */
    unsigned depth;
    enum strictness strictness;
    bool is_kernel; /* says a header, so bytes that we do not know are an Image */
};

static bool open_any(struct input *input, struct place place);

static struct place part_of(struct place place, struct span part)
{
    place.offset += (size_t)(part.data - place.data.data);
    place.data = part;
    return place;
}

static struct place after(struct place place, size_t size)
{
    return part_of(place, span_from(place.data, size));
}

static struct place inside(struct place place, struct span part)
{
    place.depth++;
    return part_of(place, part);
}

static struct place decoded_from(struct place place, struct span content)
{
    place.depth++;
    place.offset = 0;
    place.data = content;
    return place;
}

static void add_layer(struct input *input, const char *kind, struct place place, size_t size)
{
    struct layer layer = {kind, place.depth, place.offset, size};

    bytes_append(&input->layers, &layer, sizeof layer);
}

static struct span keep(struct input *input, struct bytes bytes)
{
    bytes_append(&input->buffers, &bytes.data, sizeof bytes.data);
    return span_of(bytes);
}

static struct span word_aligned(struct input *input, struct span data)
{
    struct bytes copy = {0};

    if ((uintptr_t)data.data % sizeof(uint32_t) == 0)
        return data;
    bytes_append(&copy, data.data, data.size);
    return keep(input, copy);
}

/* Accounts for bytes after the kernel that we cannot use. */
static void skip_rest(struct input *input, struct place rest)
{
    bool is_padding = padding_size(rest.data) == rest.data.size;

    if (rest.data.size)
        add_layer(input, is_padding ? "padding" : "other data", rest, rest.data.size);
    if (!is_padding)
        bytes_print(&input->warnings, "the %zu bytes after the kernel are not carried over\n",
                    rest.data.size);
}

/* Takes the device trees that start `place`, unless an inner container had some; gives the rest. */
static struct place take_dtbs(struct input *input, struct place place)
{
    struct span rest = place.data;

    if (input->dtbs.size)
        return place;
    for (struct span tree; dtb_next(&rest, &tree);)
        add_layer(input, "DTB", part_of(place, tree), tree.size);
    input->dtbs = dtb_run(place.data);
    return part_of(place, rest);
}

/* Takes the Image, and learns from it what no container has told. */
static bool take_image(struct input *input, struct place place)
{
    struct kernel *kernel = &input->kernel;
    struct image_facts facts;

    if (place.data.size > MAX_IMAGE_SIZE)
        return failure("too large: the kernel has %zu bytes, and the limit is 256 MiB",
                       place.data.size);
    add_layer(input, "Image", place, place.data.size);
    kernel->image = place.data;
    kernel->big_endian |= image_is_big_endian(kernel->image);
    if (image_recover(kernel->image, &facts)) {
        if (!kernel->text_offset.known)
            kernel->text_offset = known(facts.text_offset);
        if (!kernel->bss_size.known)
            kernel->bss_size = known(facts.bss_size);
    }
    return input->own || image_check_supported(kernel->image);
}

/* Where the Image ends, if only device trees or padding follow it; else the end of `data`. */
static size_t find_image_end(struct input *input, struct span data, const struct image_facts *facts)
{
    struct span rest = span_from(data, facts->size);

    for (size_t end = facts->least_size; end <= facts->size; end++)
        if (dtb_recognise(span_from(data, end)))
            return end;
    if (padding_size(rest) == rest.size)
        return data.size - rest.size;
    bytes_print(&input->warnings,
                "the last %zu bytes lie in the kernel's bss; they stay in the Image\n", rest.size);
    return data.size;
}

static bool open_image(struct input *input, struct place place)
{
    struct image_facts facts;
    size_t size = place.data.size;
    bool is_recovered = image_recover(place.data, &facts);

    if (is_recovered ? size < facts.least_size : image_ends_early(place.data)) {
        if (place.strictness == REFUSE_UNKNOWN)
            return failure("the Image is cut short");
        bytes_print(&input->warnings, "the Image seems to be cut short\n");
    } else if (is_recovered) {
        size = find_image_end(input, place.data, &facts);
    }
    if (!take_image(input, part_of(place, span_slice(place.data, 0, size))))
        return false;
    skip_rest(input, take_dtbs(input, after(place, size)));
    return true;
}

static bool decode_own(struct input *input, struct bytes *image)
{
    if (!own_check_sums(input->zimage.file))
        return false;
    input->own = (const struct piggy_header *)input->zimage.file.data;
    return own_decode(input->own, &input->payload, image);
}

static struct place take_signature(struct input *input, struct place rest)
{
    struct span signature = input->zimage.signature;

    if (!signature.size || signature.data < rest.data.data)
        return rest;

    size_t gap = (size_t)(signature.data - rest.data.data);
    skip_rest(input, part_of(rest, span_slice(rest.data, 0, gap)));
    add_layer(input, "signature", after(rest, gap), signature.size);
    return after(rest, gap + signature.size);
}

static void note_stream(struct input *input, struct place place, struct payload payload)
{
    input->payload = payload;
    add_layer(input, payload.codec, place, payload.stream.size);
    input->has_checksum |= payload.has_checksum;
}

static bool open_zimage(struct input *input, struct place place)
{
    const struct zimage *zimage = &input->zimage;
    struct bytes image = {0};

    place.data = word_aligned(input, place.data);
    if (!zimage_read(&input->zimage, place.data))
        return false;

    bool decoded = own_recognise(zimage->file) ? decode_own(input, &image)
                                               : zimage_decode(zimage, &input->payload, &image);
    keep(input, image);
    if (!decoded)
        return false;
    input->kernel = (struct kernel){.text_offset = zimage->text_offset,
                                    .bss_size = zimage->bss_size,
                                    .big_endian = zimage->big_endian};
    input->run_addr.known = false;
    input->has_unchecked_signature |= zimage->signature.size != 0;
    if (zimage->signature.size)
        bytes_print(&input->warnings, "the signature is not carried over\n");
    if (zimage->rom_addr)
        bytes_print(&input->warnings,
                    "it ran from ROM at %#x; piggy's stub must be loaded to RAM\n",
                    zimage->rom_addr);

    struct place stream = inside(place, input->payload.stream);
    add_layer(input, input->own ? "piggy zImage" : "Linux zImage", place, zimage->file.size);
    note_stream(input, stream, input->payload);
    if (!take_image(input, decoded_from(stream, span_of(image))))
        return false;
    skip_rest(input, take_signature(input, take_dtbs(input, after(place, zimage->file.size))));
    return true;
}

static bool open_stream(struct input *input, struct place place)
{
    const struct stream_format *format = stream_recognise(place.data);
    struct span rest = place.data;
    struct bytes content = {0};
    bool decoded = stream_decode(format, &rest, 0, &content);
    size_t size = place.data.size - rest.size;

    keep(input, content);
    if (!decoded)
        return false;
    note_stream(
        input, place,
        (struct payload){format->name, span_slice(place.data, 0, size), format->has_checksum});
    if (!open_any(input, decoded_from(place, span_of(content))))
        return false;
    /* Kbuild appends the size to most streams. */
    if (span_le32(rest, 0) == content.size)
        size += sizeof(uint32_t);
    skip_rest(input, take_dtbs(input, after(place, size)));
    return true;
}

static bool open_elf(struct input *input, struct place place)
{
    if (input->elf.flat.size)
        return failure("an ELF file inside another");
    place.data = word_aligned(input, place.data);
    if (!elf_read(&input->elf, place.data))
        return false;
    add_layer(input, "ELF", place, place.data.size);

    struct place flat = decoded_from(place, span_of(input->elf.flat));
    if (zimage_recognise(flat.data))
        return open_any(input, flat);
    input->kernel = input->elf.kernel;
    return take_image(input, flat);
}

/* Opens what a uImage or FIT image calls its kernel. */
static bool open_named_kernel(struct input *input, struct place place, bool is_compressed)
{
    if (is_compressed && !stream_recognise(place.data) && !foreign_refusal(place.data))
        return failure("its header calls the kernel compressed, but in no format that piggy reads");
    place.is_kernel = true;
    return open_any(input, place);
}

static bool open_uimage(struct input *input, struct place place)
{
    struct uimage uimage;

    if (!uimage_read(&uimage, place.data))
        return false;
    if (input->uimage.size)
        bytes_print(&input->warnings, "the inner uImage header is not carried over\n");
    else
        input->uimage = uimage;
    input->run_addr = (struct optional){uimage.type != UIMAGE_NOLOAD, uimage.load};
    input->has_checksum = true;
    add_layer(input, "uImage", place, uimage.size);
    if (!open_named_kernel(input, inside(place, uimage.kernel), uimage.is_compressed))
        return false;
    if (uimage.other_files.size)
        add_layer(input, "other files", inside(place, uimage.other_files), uimage.other_files.size);
    skip_rest(input, after(place, uimage.size));
    return true;
}

static bool open_fit(struct input *input, struct place place)
{
    struct fit fit;

    if (!fit_read(&fit, place.data))
        return false;
    bytes_print(&input->warnings, "only the kernel of the FIT image is carried over, without its "
                                  "other images or signatures; mkimage makes a new one\n");
    input->has_checksum |= fit.is_kernel_hashed;
    input->has_unchecked_signature |= fit.has_unchecked_node;
    input->fit_dtb = fit.dtb;
    input->run_addr = fit.load;
    add_layer(input, "FIT", place, fit.size);
    if (!open_named_kernel(input, inside(place, fit.kernel), fit.is_compressed))
        return false;
    if (fit.dtb.size)
        add_layer(input, "DTB", inside(place, fit.dtb), fit.dtb.size);
    skip_rest(input, after(place, fit.size));
    return true;
}

static bool open_after_prefix(struct input *input, struct place place, const char *kind,
                              size_t size)
{
    add_layer(input, kind, place, size);
    input->run_addr.value += (uint32_t)size;
    return open_any(input, inside(place, span_from(place.data, size)));
}

static bool open_unknown(struct input *input, struct place place)
{
    bool is_image = place.is_kernel || place.strictness == TAKE_AS_IMAGE;
    size_t header_size = probe_vendor_header(place.data);

    /* To take all before its stream for a vendor's header would hide the damage. */
    if (!is_image && zimage_has_nops(place.data) &&
        (!header_size || stream_recognise(span_from(place.data, header_size))))
        return failure("the zImage is damaged or cut short: it lacks the magic number");
    if (header_size) {
        bytes_print(&input->warnings, "the vendor header of %zu bytes is not carried over\n",
                    header_size);
        return open_after_prefix(input, place, "vendor header", header_size);
    }
    if (is_image)
        return take_image(input, place);
    return image_check_supported(place.data) &&
           failure("not a kernel that piggy knows; to pack it as a bare Image, give --text-offset "
                   "and --bss-size");
}

static bool open_any(struct input *input, struct place place)
{
    enum container container = probe_container(place.data);

    if (place.data.size == 0)
        return failure(place.depth ? "the kernel in it is empty" : "the file is empty");
    if (container != CONTAINER_IMAGE && container != CONTAINER_UNKNOWN &&
        place.depth >= MAX_CONTAINER_DEPTH)
        return failure("containers nested more than %d deep", MAX_CONTAINER_DEPTH);

    switch (container) {
    case CONTAINER_ELF:
        return open_elf(input, place);
    case CONTAINER_UIMAGE:
        return open_uimage(input, place);
    case CONTAINER_TREE:
        return open_fit(input, place);
    case CONTAINER_MACHINE_ID:
        input->machine_id = probe_machine_id(place.data);
        return open_after_prefix(input, place, "machine id", MACHINE_ID_PREFIX_SIZE);
    case CONTAINER_ZIMAGE:
        return open_zimage(input, place);
    case CONTAINER_STREAM:
        return open_stream(input, place);
    case CONTAINER_IMAGE:
        return open_image(input, place);
    default:
        if (foreign_refusal(place.data))
            return failure("%s", foreign_refusal(place.data));
        return open_unknown(input, place);
    }
}

bool input_parse(struct input *input, struct span content, enum strictness strictness)
{
    return open_any(input, (struct place){.data = content, .strictness = strictness});
}

bool input_load(struct input *input, const char *path, enum strictness strictness)
{
    input->name = file_name(path);
    return file_read(&input->file, path) && (input_parse(input, input->file.content, strictness) ||
                                             failure("%s: %s", input->name, failure_text()));
}

bool input_check_dtbs(const struct input *input)
{
    return ((!input->own || own_check_dtb(input->own, input->dtbs)) && dtb_check_all(input->dtbs) &&
            dtb_check_all(input->fit_dtb)) ||
           failure("%s: %s", input->name, failure_text());
}

void input_free(struct input *input)
{
    for (size_t i = 0; i < input->buffers.size / sizeof(void *); i++)
        free(((void **)input->buffers.data)[i]);
    bytes_free(&input->buffers);
    bytes_free(&input->layers);
    bytes_free(&input->warnings);
    elf_free(&input->elf);
    file_close(&input->file);
}
