#include "lib/image/overlay.h"

struct reader {
    const uint8_t *next;
    uint32_t bits;
    int count;
};

/* At most eight. */
__attribute__((always_inline)) static inline uint32_t take(struct reader *reader, int count)
{
    if (reader->count < count) {
        reader->bits |= (uint32_t)*reader->next++ << reader->count;
        reader->count += 8;
    }
    uint32_t value = reader->bits & ((1U << count) - 1);

    reader->bits >>= count;
    reader->count -= count;
    return value;
}

void overlay_unpack(const uint8_t *packed, uint32_t *start, const uint32_t *end)
{
    struct reader reader = {packed, 0, 0};
    uint32_t skipped = 0;

    for (uint32_t *word = start; word < end; word++) {
        uint32_t head = take(&reader, OVERLAY_HEAD_BITS);
        uint8_t *byte = (uint8_t *)word;

        if (head == OVERLAY_AGAIN)
            head = 0;
        else
            skipped = take(&reader, head & 1 ? OVERLAY_LONG_BITS : OVERLAY_SHORT_BITS);
        *word = *(word - 1 - skipped);
        for (head >>= 1; head; head >>= 1, byte++) {
            if (head & 1)
                *byte = (uint8_t)take(&reader, 8);
        }
    }
}
