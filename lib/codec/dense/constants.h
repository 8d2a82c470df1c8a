/* The numbers of the dense format, for C and assembly. docs/dense-format.md explains them. */
#ifndef LIB_CODEC_DENSE_CONSTANTS_H
#define LIB_CODEC_DENSE_CONSTANTS_H

#define DENSE_MAX_BLOCK 0x4000
#define DENSE_MAX_MODELS 8
#define DENSE_MAX_TABLES 255

#define DENSE_CELL_BITS 5
#define DENSE_CELLS (1 << DENSE_CELL_BITS)
#define DENSE_MAX_GROUP_BITS 10

/* A symbol that begins a number has its top bits above the count of raw bits that follow. */
#define DENSE_TOP_SHIFT 5

/* Heads in a model of words or of Thumb code. Each range of forms includes the one before. */
#define DENSE_ENDING_FORMS 8 /* execution does not go on to the next unit */
#define DENSE_SITE_FORMS 56  /* may have an operand */
#define DENSE_FORMS 224
#define DENSE_HEAD_MATCH 224 /* plus the length, or plus 0 if a symbol gives it */
#define DENSE_HEAD_REPEAT 240
#define DENSE_SHORT_LENGTHS 16
#define DENSE_MAX_UNIT_MATCH 128
#define DENSE_FIRST_WIDE_KEY 0xe80 /* of a Thumb unit */

/* Heads in a model of bytes: a literal, or one of these plus the length less one. */
#define DENSE_BYTE_MATCH 0x100
#define DENSE_BYTE_REPEAT 0x200
#define DENSE_MAX_BYTE_MATCH 256
#define DENSE_BYTE_NAME 0x300 /* plus 1 for a step back in the list */

/* An operand's symbol: mode, scale, five signed top bits, count of raw bits. */
#define DENSE_SCALE_SHIFT 10
#define DENSE_MODE_SHIFT 12
#define DENSE_RECENTS 256
#define DENSE_ANCHORS 8

/* Numbers of marks wrap around here. */
#define DENSE_MARK_BITS 12

#endif
