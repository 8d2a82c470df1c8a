/*
 * An entry is a halfword of a decoding table, which is indexed by the next bits of input. Assembly
 * includes this file too.
 *
 *                15  11  10   9    8  7          5 4     0
 * literal       | bits | 0 |   0    |        byte        |
 * short match   | bits | 1 |  head  | length - 1 | shift |
 * length        | bits | 1 |   0    |     0      | rank  |
 * left to C     |  0   | 1 |   0    |     0      |   0   |
 * distance      | bits | 1 |  head  |     0      | shift |   in a table of its own; 0 is left to C
 *
 * `bits` counts all the input that the entry takes: one or two codes, then the extra bits. A short
 * match holds both codes of a match of at most 8 bytes that does not overlap itself.
 *
 * A distance, less one, is its two `head` bits followed by the extra bits. So the decoder puts the
 * head at the top of a word, the last bits taken below it, and shifts right by `shift`. The
 * distances 17 to 24 have the head 10 and three extra bits, and so a shift of 27.
 *
 * A length's `rank` selects a word of a third table: base << 8 | 32 - number of extra bits.
 */
#ifndef LIB_CODEC_GZIP_ENTRY_H
#define LIB_CODEC_GZIP_ENTRY_H

#define ENTRY_BITS_SHIFT 11
#define ENTRY_MATCH 0x400
#define ENTRY_HEAD_SHIFT 8
#define ENTRY_LENGTH_SHIFT 5
#define ENTRY_LENGTH_FIELD 0xe0
#define ENTRY_LOW_FIELD 0x1f

#define SHORT_MATCH_MAX_LENGTH 8

#define TOKEN_INDEX_BITS 10
#define DISTANCE_INDEX_BITS 8
/* So 32 bits hold any entry, and the next index or a literal besides. */
#define ENTRY_MAX_BITS (32 - TOKEN_INDEX_BITS)

#define LENGTH_BASE_SHIFT 8
#define TABLED_LENGTHS 28 /* all but 258 */

#endif
