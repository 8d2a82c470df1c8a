/*
 * The trailer with which mkknlimg tells the Raspberry Pi's firmware what a kernel can do. It is
 * read from the file's end: "RPTL", before that the size of a word, and before that its own size.
 */
#include "host/container/container.h"

enum { WORD = 4, LAST_ATOM_SIZE = 3 * WORD };

static size_t trailer_size(struct span data)
{
    struct span last = span_from(data, data.size - LAST_ATOM_SIZE);
    uint32_t size = span_le32(last, 0);

    return span_matches(last, WORD, "\4\0\0\0RPTL", 2 * WORD) && size >= LAST_ATOM_SIZE &&
                   size < data.size
               ? size
               : 0;
}

static bool recognise(struct span data)
{
    return trailer_size(data) != 0;
}

static bool open_raspberry(struct place place)
{
    struct span kernel = span_slice(place.data, 0, place.data.size - trailer_size(place.data));
    struct place trailer = place_after(place, kernel.size);
    struct layer *layer =
        place_add_layer(trailer, "Pi trailer", &raspberry_container, trailer.data.size);

    return container_open(place_inside(place, layer, kernel));
}

static bool rebuild_raspberry(const struct layer *layer, const struct rebuilding *rebuilding,
                              struct bytes *out)
{
    if (!container_rebuild_inside(layer, rebuilding, out))
        return false;
    bytes_align(out, WORD);
    bytes_append(out, layer->data.data, layer->data.size);
    return true;
}

const struct container raspberry_container = {
    .recognise = recognise,
    .is_kept = true,
    .open = open_raspberry,
    .rebuild = rebuild_raspberry,
};
