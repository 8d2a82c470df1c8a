#include "host/pack/losses.h"

#include "host/util/failure.h"

enum { MAX_LOSSES_NAMED = 4 };

const char *loss_name(unsigned index)
{
    static const char *const names[] = {"signature", "header", "data", NULL};

    return names[index];
}

bool losses_check(const struct layer *top, unsigned discards)
{
    struct bytes text = {0};
    unsigned losses = 0, count = 0;

    for (const struct layer *layer = top; layer; layer = layer_following(layer, top)) {
        if (!(layer->loss & ~discards))
            continue;
        losses |= layer->loss;
        if (++count <= MAX_LOSSES_NAMED) {
            bytes_print(&text, count > 1 ? " and " : "a repack would lose ");
            layer_describe(layer, &text);
        }
    }
    if (!losses)
        return true;
    bytes_print(&text, "%s; to allow that, give", count > MAX_LOSSES_NAMED ? " and more" : "");
    for (unsigned i = 0; loss_name(i); i++)
        if (losses >> i & 1)
            bytes_print(&text, " --discard %s", loss_name(i));
    failure("%s", bytes_text(text));
    bytes_free(&text);
    return false;
}

void losses_warn(const struct layer *top, unsigned discards, struct warnings *warnings)
{
    for (const struct layer *layer = top; layer; layer = layer_following(layer, top)) {
        struct bytes text = {0};

        if (!(layer->loss & ~discards))
            continue;
        layer_describe(layer, &text);
        warnings_add(warnings, "%s is left out", bytes_text(text));
        bytes_free(&text);
    }
}
