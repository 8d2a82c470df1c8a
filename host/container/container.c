#include "host/container/container.h"

#include "host/container/foreign.h"
#include "host/kernel/image.h"
#include "host/util/failure.h"

enum { MAX_CONTAINER_DEPTH = 8 };

/* The first that recognises a file counts, and the last takes any. */
static const struct container *const containers[] = {
    &elf_container,      &uimage_container,    &fit_container,        &android_container,
    &mediatek_container, &raspberry_container, &machine_id_container, &zimage_container,
    &image_container,    &stream_container,    &unknown_container};

const struct container *container_recognise(struct span data)
{
    const struct container *const *container = containers;

    while (*container != &unknown_container && !(*container)->recognise(data))
        container++;
    return *container;
}

bool container_open(struct place place)
{
    const struct container *container = container_recognise(place.data);

    if (place.data.size == 0)
        return failure(place.depth ? "the kernel in it is empty" : "the file is empty");
    /* What a vendor adds to the entry code may look like a prefix, but the Image needs it. */
    if ((container == &machine_id_container || container == &unknown_container) &&
        image_starts_here(place.data))
        container = &image_container;
    if (container != &image_container && container != &unknown_container &&
        place.depth >= MAX_CONTAINER_DEPTH)
        return failure("containers nested more than %d deep", MAX_CONTAINER_DEPTH);
    if ((container == &stream_container || container == &zimage_container) &&
        !*place.decoding_budget)
        return failure("too large: its streams hold more than 256 MiB and eight times the file");
    return container->open(place);
}

bool container_open_kernel(struct place place, bool is_compressed)
{
    if (is_compressed && !stream_recognise(place.data) && !foreign_refusal(place.data))
        return failure("its header calls the kernel compressed, but in no format that piggy reads");
    place.is_kernel = true;
    return container_open(place);
}

bool container_rebuild_inside(const struct layer *layer, const struct rebuilding *rebuilding,
                              struct bytes *out)
{
    for (const struct layer *inner = layer->first_inner; inner; inner = inner->next)
        if (inner->container && !inner->container->rebuild(inner, rebuilding, out))
            return false;
    return true;
}

bool container_enters_zimage(uint32_t entry_offset)
{
    return entry_offset <= offsetof(struct zimage_header, branch);
}
