/* The layout of decoder.h's structures in the stub, for the assembly. bind.c asserts it. */
#ifndef LIB_CODEC_DENSE_OFFSETS_H
#define LIB_CODEC_DENSE_OFFSETS_H

#define TABLE_SHIFT (DENSE_CELL_BITS + 2)
#define FORM_SHIFT 6 /* of both kinds of form */

#define FORM_FACTS 4 /* four bytes that are read as a word */
#define FACT_FIRST_SHIFT 8
#define FACT_FIRST_WIDTH 16
#define FACT_FIXED_TRACE 20
#define FACT_SECOND_WIDTH 24
#define FORM_HEAD_MAP 16
#define FORM_SECOND_MAP 48

#define HEAD_MAPS_AFTER_MATCH 0x4000
#define SITE_FORMS 0x5000
#define SITE_SIZE 4
#define SITE_FAMILY 8
#define SITE_UNIT 12
#define SITE_ENTRY_CODE 16
#define SITE_COPY_CODE 20
#define SITE_PATCH_CODE 24
#define SITE_MAP 32
#define SITE_HIDDEN_MAP 48

/* In the stub, a copied site adds this to its form. */
#define TAG_COPIED 64

#define MODEL_KEYS 4
#define MODEL_MEMORY 8
#define MODEL_UNIT 12
#define MODEL_MATCH_MAP 16

#define BLOCK_MODEL 16
#define BLOCK_PART_START 20
#define BLOCK_DISTANCE 28
#define BLOCK_NEXT_SITE 40
#define BLOCK_MARKS 52
#define BLOCK_MARKS_PASSED 56

#define MEMORY_HIGH_HALVES 4
#define MEMORY_LANDMARKS 68

#define FAMILY_POPULAR_COUNT 0x400
#define FAMILY_POPULAR 0x404
#define FAMILY_LANDMARK 0x408
#define FAMILY_LOCAL 0x40c
#define FAMILY_LATEST 0x410

#define LANDMARKS_COUNT 64
#define LANDMARKS_VALUES 68

#endif
