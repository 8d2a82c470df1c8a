/* Stepping through a file, and recording its layers. */
#include "host/container/container.h"
#include "host/container/dtb.h"

struct place place_of(struct place place, struct span part)
{
    place.offset += (size_t)(part.data - place.data.data);
    place.data = part;
    return place;
}

struct place place_after(struct place place, size_t size)
{
    return place_of(place, span_from(place.data, size));
}

struct place place_inside(struct place place, struct layer *layer, struct span part)
{
    place.outer = layer;
    place.depth = layer->depth + 1;
    return place_of(place, part);
}

struct place place_decoded(struct place place, struct layer *layer, struct span content)
{
    uint64_t *budget = place.decoding_budget;

    *budget -= content.size < *budget ? content.size : *budget;
    place.offset = 0;
    place.data = content;
    return place_inside(place, layer, content);
}

struct place place_word_aligned(struct place place)
{
    struct bytes copy = {0};

    if ((uintptr_t)place.data.data % sizeof(uint32_t) != 0) {
        bytes_append(&copy, place.data.data, place.data.size);
        place.data = arena_keep(place.arena, copy);
    }
    return place;
}

struct layer *place_add_layer(struct place place, const char *kind,
                              const struct container *container, size_t size)
{
    struct layer *layer = arena_new(place.arena, sizeof *layer);
    struct layer *outer = place.outer;

    *layer = (struct layer){.kind = kind,
                            .container = container,
                            .data = span_slice(place.data, 0, size),
                            .offset = place.offset,
                            .depth = place.depth,
                            .outer = outer};
    *(outer->last_inner ? &outer->last_inner->next : &outer->first_inner) = layer;
    outer->last_inner = layer;
    return layer;
}

struct layer *place_add_stream(struct place place, struct payload payload)
{
    place.found->payload = payload;
    place.found->has_checksum |= payload.has_checksum;
    return place_add_layer(place, payload.codec, &stream_container, payload.stream.size);
}

struct place place_take_dtbs(struct place place)
{
    struct span rest = place.data;

    if (place.found->dtbs.size)
        return place;
    for (struct span tree; dtb_next(&rest, &tree);)
        place_add_layer(place_of(place, tree), "DTB", NULL, tree.size);
    place.found->dtbs = dtb_run(place.data);
    return place_of(place, rest);
}

struct layer *place_add_signature(struct place place, size_t size)
{
    struct layer *layer = place_add_layer(place, "signature", NULL, size);

    layer->loss = LOSS_SIGNATURE;
    layer->is_unchecked = true;
    return layer;
}

void place_skip(struct place rest)
{
    bool is_padding = padding_size(rest.data) == rest.data.size;

    if (rest.data.size == 0)
        return;

    struct layer *layer =
        place_add_layer(rest, is_padding ? "padding" : "other data", NULL, rest.data.size);
    layer->loss = is_padding ? LOSS_NONE : LOSS_OTHER_DATA;
    layer->is_unchecked = !is_padding;
}
