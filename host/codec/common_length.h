/* What every match finder spends its time on. */
#ifndef HOST_CODEC_COMMON_LENGTH_H
#define HOST_CODEC_COMMON_LENGTH_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

/* How many bytes agree, up to `limit`, given that the first `length` do. */
static inline uint32_t common_length(const uint8_t *a, const uint8_t *b, uint32_t length,
                                     uint32_t limit)
{
    for (uint64_t x, y; length + sizeof x <= limit; length += sizeof x) {
        memcpy(&x, a + length, sizeof x);
        memcpy(&y, b + length, sizeof y);
        if (x != y)
            return length + (uint32_t)__builtin_ctzll(le64toh(x ^ y)) / 8;
    }
    while (length < limit && a[length] == b[length])
        length++;
    return length;
}

#endif
