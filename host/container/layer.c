#include "host/container/layer.h"

const struct layer *layer_following(const struct layer *layer, const struct layer *top)
{
    if (layer->first_inner)
        return layer->first_inner;
    while (layer != top && !layer->next)
        layer = layer->outer;
    return layer == top ? NULL : layer->next;
}

void layer_describe(const struct layer *layer, struct bytes *text)
{
    if (layer->name)
        bytes_print(text, "the %s %s", layer->kind, layer->name);
    else
        bytes_print(text, "the %s of %zu bytes at %#zx", layer->kind, layer->data.size,
                    layer->offset);
}
