#include "lib/codec/dense/names.h"

#include <stddef.h>

uint8_t *dense_spell(const uint8_t *part, const struct dense_names *names, uint32_t entry,
                     uint8_t *out)
{
    const dense_half *offsets = (const dense_half *)(part + names->offsets);
    const uint8_t *pieces = part + names->pieces;
    uint32_t room = names->end - names->pieces;
    const uint8_t *limit = out + DENSE_MAX_NAME;
    uint8_t *next = out - 1;
    uint8_t before = *next;

    if (entry >= names->end || !part[entry] || dense_next_name(part, entry) > names->end)
        return NULL;
    const uint8_t *code = part + entry;
    const uint8_t *last = code + *code;
    do {
        uint32_t offset = offsets[*++code];
        const uint8_t *piece = pieces + offset;
        uint8_t byte;

        if (offset >= room)
            return NULL;
        do
            *next++ = byte = *piece++;
        while (byte && next < limit);
        if (byte)
            return NULL;
        next--;
    } while (code != last);
    out[-1] = before;
    return next < out ? NULL : next + 1;
}

/* The entry `steps` after the one at `entry`, or some position past the list. */
static uint32_t skip_names(const uint8_t *part, uint32_t end, uint32_t entry, uint32_t steps)
{
    for (; steps && entry < end; steps--)
        entry = dense_next_name(part, entry);
    return entry;
}

uint8_t *dense_put_name(struct dense_speller *speller, uint32_t index, uint8_t *out)
{
    const struct dense_names *names = &speller->names;
    const uint8_t *part = speller->part;
    uint32_t *bookmarks = speller->bookmarks;
    uint32_t wanted = index / DENSE_NAMES_PER_BOOKMARK;

    if (index >= names->count || names->end > (uint32_t)(out - part))
        return NULL;
    for (; speller->last_bookmark < wanted; speller->last_bookmark++)
        bookmarks[speller->last_bookmark + 1] = skip_names(
            part, names->end, bookmarks[speller->last_bookmark], DENSE_NAMES_PER_BOOKMARK);
    uint32_t entry =
        skip_names(part, names->end, bookmarks[wanted], index % DENSE_NAMES_PER_BOOKMARK);
    return dense_spell(part, names, entry, out);
}
