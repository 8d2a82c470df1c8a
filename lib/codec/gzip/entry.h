/*
 * One word of a decoding table, which is indexed by the next bits of input. Assembly includes this
 * file too.
 *
 *               31     17 16    13 12      9    8    7         0
 * literal      |     0   |       byte       |   1   | code bits |
 * short match  | distance | length | code bits | 0  | all bits  |
 * length       | length   |   0    | code bits | 0  | all bits  |
 * distance     | distance |   0    | code bits | 0  | all bits  |
 * rare literal | byte     |   0    |     0     | 0  | code bits |
 *
 * The top field is a base, to which the extra bits after the code are added. A short match holds
 * both codes of a match that does not overlap itself. An entry of 0 stands for a code that is
 * longer than the index, the end of the block, or a code that is not valid.
 */
#ifndef LIB_CODEC_GZIP_ENTRY_H
#define LIB_CODEC_GZIP_ENTRY_H

#define ENTRY_LITERAL 0x100
#define ENTRY_BYTE_SHIFT 9
#define ENTRY_CODE_BITS_SHIFT 9
#define ENTRY_LENGTH_SHIFT 13
#define ENTRY_BASE_SHIFT 17

#define TOKEN_INDEX_BITS 11
#define DISTANCE_INDEX_BITS 8

/* With these limits, 32 bits hold three literals, or a literal and a short match. */
#define LITERAL_MAX_BITS 10
#define SHORT_MATCH_MAX_BITS 22
#define SHORT_MATCH_MAX_LENGTH 8

#endif
