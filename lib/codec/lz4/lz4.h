/* LZ4's legacy frame, as in Linux's zImage. docs/lz4.md has the rules that we add to it. */
#ifndef LIB_CODEC_LZ4_LZ4_H
#define LIB_CODEC_LZ4_LZ4_H

/* The longest match that the quick loops copy without a look at its offset. */
#define LZ4_SHORT_MATCH 16

#ifndef __ASSEMBLER__

#include "lib/codec/codec.h"

enum {
    LZ4_LEGACY_MAGIC = 0x184c2102,
    LZ4_BLOCK_SIZE = 8 << 20, /* decoded */
    LZ4_MAX_PACKED_BLOCK_SIZE = LZ4_BLOCK_SIZE + LZ4_BLOCK_SIZE / 255 + 16,
    LZ4_MAX_OFFSET = 0xffff,
    LZ4_MIN_MATCH = 4,
    /* Ours: the NEON loops must not overwrite length bytes that are beyond the checksum's reach. */
    LZ4_MAX_MATCH = 0xffff,
    LZ4_EXTENDED = 15,      /* in either half of a token: length bytes follow */
    LZ4_MORE_LENGTH = 0xff, /* in a length byte: another follows */
    LZ4_LONG_MATCH = LZ4_MIN_MATCH + LZ4_EXTENDED,
};

/* Only a longer match may overlap its own output, so a short one is one load and one store. */
static inline bool lz4_match_is_allowed(uint32_t offset, uint32_t length)
{
    return offset >= length || (length > LZ4_SHORT_MATCH && offset > 0);
}

decode_function lz4_decode;

#endif
#endif
