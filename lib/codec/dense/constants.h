/* The numbers of the dense format that assembly needs too. docs/dense-format.md has the terms. */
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

/* Positions and distances in a model are multiples of 1 << its kind of unit. */
#define DENSE_BYTE_SHIFT 0
#define DENSE_THUMB_SHIFT 1
#define DENSE_WORD_SHIFT 2

/* Heads in a model of words or of Thumb code: a form, or a match plus its length or plus 0. */
#define DENSE_SITE_FORMS 56 /* a key's form is below this if its units are sites */
#define DENSE_FORMS 208
#define DENSE_HEAD_NEAR 208
#define DENSE_HEAD_FAR 224
#define DENSE_HEAD_REPEAT 240
#define DENSE_HEADS 256
#define DENSE_SHORT_LENGTHS 16
#define DENSE_MAX_UNIT_MATCH 128
#define DENSE_FIRST_WIDE_KEY 0xe80 /* of a Thumb unit */

/* An entry in a form's queue has the next head above the fields of its own unit. */
#define DENSE_FIELDS_BITS 24

/* Heads in a model of bytes: a literal, or one of these plus the length less one. */
#define DENSE_BYTE_NEAR 0x100
#define DENSE_BYTE_FAR 0x200
#define DENSE_BYTE_REPEAT 0x300
#define DENSE_MAX_BYTE_MATCH 256
#define DENSE_BYTE_NAME 0x400 /* plus 1 for a step back in the list */
#define DENSE_AFTER_MATCH 256 /* added to the last byte, for the context of a head */

/* The contexts of a model's match map. Those before these are for near distances, by length. */
#define DENSE_LENGTH_CONTEXT DENSE_SHORT_LENGTHS
#define DENSE_NAME_CONTEXT                                                                         \
    DENSE_LENGTH_CONTEXT /* in a model of bytes, which has no use for that                         \
                          */
#define DENSE_FAR_CONTEXT (DENSE_LENGTH_CONTEXT + 1)
#define DENSE_MATCH_CONTEXTS (DENSE_FAR_CONTEXT + 1)

/*
 * An operand's symbol is a tag, five signed top bits of a number, and a count of raw bits. In its
 * queue it is that number above the tag. A tag is a mode above a scale.
 */
#define DENSE_TAG_SHIFT 10
#define DENSE_TAG_BITS 6
#define DENSE_SCALE_BITS 2
#define DENSE_MODES 16
#define DENSE_FIRST_NEAR_MODE 10

#define DENSE_KINDS 26
#define DENSE_STAND_IN 4
#define DENSE_BAD_MATCH 1 /* not a number of the format: see dense_read_units */

#define DENSE_RECENTS 256
#define DENSE_ANCHORS 8
#define DENSE_MARKS 128  /* that a model knows of: half have been passed, half lie ahead */
#define DENSE_WAITERS 64 /* units that may be waiting for a mark */

#endif
