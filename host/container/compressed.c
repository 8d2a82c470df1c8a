/* A kernel file in a standard compressed stream. */
#include "host/container/container.h"
#include "host/kernel/image.h"

static bool recognise(struct span data)
{
    return stream_recognise(data) != NULL;
}

static bool holds_kernel(struct span data)
{
    struct bytes content = {0};
    bool holds = stream_decode(stream_recognise(data), &data, 0, &content) &&
                 (image_recognise(span_of(content)) || zimage_is_sure(span_of(content)));

    bytes_free(&content);
    return holds;
}

static bool open_stream(struct place place)
{
    const struct stream_format *format = stream_recognise(place.data);
    struct span rest = place.data;
    struct bytes content = {0};
    bool decoded = stream_decode(format, &rest, 0, &content);
    size_t size = place.data.size - rest.size;

    arena_keep(place.arena, content);
    if (!decoded)
        return false;

    struct layer *layer =
        place_add_stream(place, (struct payload){format->name, span_slice(place.data, 0, size),
                                                 format->has_checksum});
    if (!container_open(place_decoded(place, layer, span_of(content))))
        return false;
    /* Kbuild appends the size to most streams. */
    if (span_le32(rest, 0) == content.size)
        size += sizeof(uint32_t);
    place_skip(place_take_dtbs(place_after(place, size)));
    return true;
}

const struct container stream_container = {
    .recognise = recognise,
    .confirm = holds_kernel,
    .is_costly_to_confirm = true,
    .open = open_stream,
    .rebuild = container_rebuild_inside,
};
