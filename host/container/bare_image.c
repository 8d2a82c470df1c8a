/* The innermost layer: the Image, which has no header to say where it ends. */
#include "host/container/container.h"
#include "host/container/dtb.h"
#include "host/kernel/image.h"
#include "host/util/failure.h"

/* Learns from the Image what no container has told. */
bool container_take_image(struct place place)
{
    struct kernel *kernel = &place.found->kernel;
    struct image_facts facts;

    if (place.data.size > MAX_IMAGE_SIZE)
        return failure("too large: the kernel has %zu bytes, and the limit is 256 MiB",
                       place.data.size);
    place_add_layer(place, "Image", &image_container, place.data.size)->details = place.found;
    kernel->image = place.data;
    kernel->big_endian |= image_is_big_endian(kernel->image);
    if (image_recover(kernel->image, &facts)) {
        kernel->text_offset = either(kernel->text_offset, known(facts.text_offset));
        kernel->bss_size = either(kernel->bss_size, known(facts.bss_size));
    }
    return place.found->piggy || image_check_supported(kernel->image);
}

/* Where the Image ends, if only device trees or padding follow it; else the end of the place. */
static size_t find_image_end(struct place place, const struct image_facts *facts)
{
    struct span rest = span_from(place.data, facts->size);

    for (size_t end = facts->least_size; end <= facts->size; end++)
        if (dtb_recognise(span_from(place.data, end)))
            return end;
    if (padding_size(rest) == rest.size)
        return place.data.size - rest.size;
    warnings_add(place.warnings,
                 "the last %zu bytes lie in the kernel's bss; they stay in the Image", rest.size);
    return place.data.size;
}

static bool open_image(struct place place)
{
    struct image_facts facts;
    size_t size = place.data.size;
    bool is_recovered = image_recover(place.data, &facts);

    if (is_recovered ? size < facts.least_size : image_ends_early(place.data)) {
        if (place.strictness == REFUSE_UNKNOWN)
            return failure("the Image is cut short");
        warnings_add(place.warnings, "the Image seems to be cut short");
    } else if (is_recovered) {
        size = find_image_end(place, &facts);
    }
    if (!container_take_image(place_of(place, span_slice(place.data, 0, size))))
        return false;
    place_skip(place_take_dtbs(place_after(place, size)));
    return true;
}

static bool is_whole_image(struct span data)
{
    struct image_facts facts;

    return image_recover(data, &facts) && facts.size <= data.size;
}

static bool replace_image(const struct layer *layer, const struct rebuilding *rebuilding,
                          struct bytes *out)
{
    return rebuilding->replace(rebuilding, layer->details, out);
}

const struct container image_container = {
    .recognise = image_recognise,
    .confirm = is_whole_image,
    .is_costly_to_confirm = true,
    .open = open_image,
    .rebuild = replace_image,
};
