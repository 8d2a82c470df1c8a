/* The 512 bytes that MediaTek's loaders want before a kernel: a magic, its size, and a name. */
#include <string.h>

#include "host/container/container.h"
#include "host/util/failure.h"

enum { MAGIC = 0x58881688, SIZE_OFFSET = 4, NAME_OFFSET = 8, NAME_SIZE = 32, HEADER_SIZE = 512 };

static bool recognise(struct span data)
{
    return span_le32(data, 0) == MAGIC;
}

/* Loaders, logos and ramdisks have the same header. */
static bool names_kernel(struct span data)
{
    return span_holds(data, 0, HEADER_SIZE) &&
           strncasecmp((const char *)data.data + NAME_OFFSET, "KERNEL", NAME_SIZE) == 0;
}

static bool open_mediatek(struct place place)
{
    uint32_t size = span_le32(place.data, SIZE_OFFSET);

    if (!span_holds(place.data, HEADER_SIZE, size))
        return failure("the MediaTek image is cut short");
    if (!names_kernel(place.data))
        return failure("a MediaTek image named '%.*s', not a kernel", NAME_SIZE,
                       place.data.data + NAME_OFFSET);

    struct layer *layer =
        place_add_layer(place, "MediaTek", &mediatek_container, HEADER_SIZE + size);
    if (!container_open_kernel(place_inside(place, layer, span_from(layer->data, HEADER_SIZE)),
                               false))
        return false;
    place_skip(place_take_dtbs(place_after(place, layer->data.size)));
    return true;
}

static bool rebuild_mediatek(const struct layer *layer, const struct rebuilding *rebuilding,
                             struct bytes *out)
{
    size_t start = out->size;

    bytes_append(out, layer->data.data, HEADER_SIZE);
    if (!container_rebuild_inside(layer, rebuilding, out))
        return false;
    bytes_put_le32(out, start + SIZE_OFFSET, (uint32_t)(out->size - start - HEADER_SIZE));
    return true;
}

const struct container mediatek_container = {
    .recognise = recognise,
    .confirm = names_kernel,
    .is_kept = true,
    .open = open_mediatek,
    .rebuild = rebuild_mediatek,
};
