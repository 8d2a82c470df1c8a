#include "host/pack/overlay.h"

#include <limits.h>

#include "lib/image/overlay.h"

struct writer {
    struct bytes *bytes;
    int free_bits; /* in the last byte */
};

static void put(struct writer *writer, size_t value, int count)
{
    for (; count > 0; count--, value >>= 1) {
        if (!writer->free_bits) {
            bytes_extend(writer->bytes, 1);
            writer->free_bits = 8;
        }
        writer->bytes->data[writer->bytes->size - 1] |=
            (uint8_t)((value & 1) << (8 - writer->free_bits--));
    }
}

static unsigned differing_bytes(const uint8_t *a, const uint8_t *b)
{
    unsigned mask = 0;

    for (int i = 0; i < 4; i++)
        mask |= (unsigned)(a[i] != b[i]) << i;
    return mask;
}

static int distance_bits(size_t distance)
{
    return distance > 1 << OVERLAY_SHORT_BITS ? OVERLAY_LONG_BITS : OVERLAY_SHORT_BITS;
}

static bool repeats(struct span overlay, size_t index, size_t distance)
{
    return distance <= index && index < overlay.size / 4 &&
           span_le32(overlay, 4 * index) == span_le32(overlay, 4 * (index - distance));
}

/* Returns the distance that it chose. */
static size_t pack_word(struct writer *writer, struct span overlay, size_t index)
{
    const uint8_t *word = overlay.data + 4 * index;
    size_t best_distance = 1;
    unsigned best_mask = 0xf;
    int best_cost = INT_MAX;

    for (size_t distance = 1; distance <= index && distance <= 1 << OVERLAY_LONG_BITS; distance++) {
        unsigned mask = differing_bytes(word, word - 4 * distance);
        int cost = distance_bits(distance) + 8 * __builtin_popcount(mask) -
                   repeats(overlay, index + 1, distance); /* breaks ties */

        if (mask != 0xf && cost < best_cost) {
            best_cost = cost;
            best_distance = distance;
            best_mask = mask;
        }
    }
    put(writer, best_mask << 1 | (distance_bits(best_distance) == OVERLAY_LONG_BITS),
        OVERLAY_HEAD_BITS);
    put(writer, best_distance - 1, distance_bits(best_distance));
    for (int i = 0; i < 4; i++) {
        if (best_mask >> i & 1)
            put(writer, word[i], 8);
    }
    return best_distance;
}

void overlay_pack(struct span overlay, struct bytes *packed)
{
    struct writer writer = {packed, 0};

    for (size_t i = 0, distance = 1; i < overlay.size / 4; i++) {
        if (repeats(overlay, i, distance))
            put(&writer, OVERLAY_AGAIN, OVERLAY_HEAD_BITS);
        else
            distance = pack_word(&writer, overlay, i);
    }
}
