/* LZ4's legacy frame, as in Linux's zImage. docs/lz4.md describes it. Assembly includes this too.
 */
#ifndef LIB_CODEC_LZ4_LZ4_H
#define LIB_CODEC_LZ4_LZ4_H

#define LZ4_MIN_MATCH 4
#define LZ4_EXTENDED 15      /* in either half of a token: length bytes follow */
#define LZ4_MORE_LENGTH 0xff /* in a length byte: another follows */
#define LZ4_LONG_MATCH (LZ4_MIN_MATCH + LZ4_EXTENDED)
/* Ours: the longest match that the NEON loop copies with one load and one store. */
#define LZ4_SHORT_MATCH 16

#ifndef __ASSEMBLER__

#include "lib/codec/codec.h"

enum {
    LZ4_LEGACY_MAGIC = 0x184c2102,
    LZ4_BLOCK_SIZE = 8 << 20, /* decoded */
    LZ4_MAX_PACKED_BLOCK_SIZE = LZ4_BLOCK_SIZE + LZ4_BLOCK_SIZE / 255 + 16,
    LZ4_MAX_OFFSET = 0xffff,
};

decode_function lz4_decode;

#endif
#endif
