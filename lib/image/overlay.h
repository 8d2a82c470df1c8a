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

#include <stdint.h>

/* From the header, as in ld/stub.lds. All that precedes the payload in the file fits below. */
enum { OVERLAY_OFFSET = 0xc000 };

enum { OVERLAY_HEAD_BITS = 5, OVERLAY_SHORT_BITS = 4, OVERLAY_LONG_BITS = 8 };
/* Otherwise useless: a word of which no byte is kept need not be a far one. */
enum { OVERLAY_AGAIN = (1 << OVERLAY_HEAD_BITS) - 1 };

/* Reads the word before `start`, without using its value. */
void overlay_unpack(const uint8_t *packed, uint32_t *start, const uint32_t *end);

#endif
