/* The innermost layer: the Image, which has no header to say where it ends. */
#include "host/container/container.h"
#include "host/container/dtb.h"
#include "host/kernel/extent.h"
#include "host/kernel/image.h"
#include "host/util/failure.h"

bool container_take_image(struct place place)
{
    if (place.data.size > MAX_IMAGE_SIZE)
        return failure("too large: the kernel has %zu bytes, and the limit is 256 MiB",
                       place.data.size);
    place_add_layer(place, "Image", &image_container, place.data.size)->details = place.found;
    place.found->kernel.image = place.data;
    image_learn(&place.found->kernel);
    return true;
}

/* uClinux takes its root file system from the Image's end, before it clears the bss. */
static bool is_root_file_system(struct span data)
{
    return span_matches(data, 0, "-rom1fs-", 8) || span_matches(data, 16, "Compressed ROMFS", 16);
}

/* Small sections may follow _edata, and zeros may be theirs; but none is all ones. */
static bool is_erased_flash(struct span data)
{
    for (size_t i = 0; i < data.size; i++)
        if (data.data[i] != UINT8_MAX)
            return false;
    return true;
}

/* Nothing from the start of the bss on belongs to the Image: the kernel overwrites it. */
static size_t find_image_end(struct place place, const struct stext *stext,
                             const struct extent *extent)
{
    struct span rest = span_from(place.data, extent->bss_start);

    for (size_t end = extent_least_size(stext, extent); end <= extent->bss_start; end++) {
        if (dtb_recognise(span_from(place.data, end)))
            return end;
        if (is_root_file_system(span_from(place.data, end)))
            return place.data.size;
    }
    if (place.data.size < extent->bss_start)
        return place.data.size;
    /* Where the user, a header or a stream has said what the Image is, nothing is stale. */
    if (padding_size(rest) != rest.size &&
        (place.strictness == TAKE_AS_IMAGE || place.is_kernel || place.found->payload.codec)) {
        warnings_add(place.warnings,
                     "the last %zu bytes lie in the kernel's bss; they stay in the Image",
                     rest.size);
        return place.data.size;
    }

    uint32_t end = either(extent_data_end(stext, extent), known(extent->bss_start)).value;
    return is_erased_flash(span_slice(place.data, end, extent->bss_start - end))
               ? end
               : extent->bss_start;
}

static bool open_image(struct place place)
{
    struct stext stext = stext_read(place.data);
    struct extent extent;
    size_t size = place.data.size;
    bool is_found = extent_find(&stext, &extent);

    if (is_found ? size >= extent_least_size(&stext, &extent) : !image_ends_early(place.data)) {
        size = is_found ? find_image_end(place, &stext, &extent) : size;
    } else if (!stext.is_cortex_m && !image_is_xip(place.data)) { /* whose bss may be anywhere */
        if (place.strictness == REFUSE_UNKNOWN)
            return failure("the Image is cut short");
        warnings_add(place.warnings, "the Image seems to be cut short");
    }
    if (!container_take_image(place_of(place, span_slice(place.data, 0, size))))
        return false;
    place_skip(place_take_dtbs(place_after(place, size)));
    return true;
}

static bool is_whole_image(struct span data)
{
    struct stext stext = stext_read(data);
    struct extent extent;

    return extent_find(&stext, &extent) && extent_least_size(&stext, &extent) <= data.size;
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
