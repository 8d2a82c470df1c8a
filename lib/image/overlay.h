/*
 * The overlay: the part of the stub that runs only in a work area, and is compressed in the file.
 *
 * ARM instructions mostly differ from a recent one in a byte or two. So each word is coded as a
 * head (a bit for a long distance, then a bit for each byte that differs), the distance back to
 * that word less one, and the bytes that differ. Every field starts with its lowest bit. The head
 * OVERLAY_AGAIN stands alone, for a word that equals the one at the last distance.
 */
#ifndef LIB_IMAGE_OVERLAY_H
#define LIB_IMAGE_OVERLAY_H

#include "lib/image/format.h"

enum { OVERLAY_HEAD_BITS = 5, OVERLAY_SHORT_BITS = 4, OVERLAY_LONG_BITS = 8 };
/* Otherwise useless: a word of which no byte is kept need not be a far one. */
enum { OVERLAY_AGAIN = (1 << OVERLAY_HEAD_BITS) - 1 };

/* No instruction or table in the overlay asks for more than a cache line's alignment. */
enum { OVERLAY_ALIGNMENT = 64 };

/*
 * How far after the copy of the header the overlay is unpacked: past the descriptor, the most
 * settings, the packed overlay and its padding. A word packs to 5 + 4 + 32 bits at worst, which is
 * less than one and a half times its size.
 */
static inline uint32_t overlay_run_offset(uint32_t descriptor_offset, uint32_t overlay_size)
{
    uint32_t packed_end = descriptor_offset + (uint32_t)sizeof(struct descriptor) +
                          MAX_SETTINGS_SIZE + overlay_size + overlay_size / 2 + ZIMAGE_ALIGNMENT;

    return (packed_end + OVERLAY_ALIGNMENT - 1) & -(uint32_t)OVERLAY_ALIGNMENT;
}

/* Reads the word before `start`, without using its value. */
void overlay_unpack(const uint8_t *packed, uint32_t *start, const uint32_t *end);

#endif
