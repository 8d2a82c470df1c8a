/* The layout of the decoder's structures in the stub, for the assembly. bind.c asserts it all. */
#ifndef LIB_CODEC_DENSE_OFFSETS_H
#define LIB_CODEC_DENSE_OFFSETS_H

/* struct dense_recipe, and enum dense_item */
#define RECIPE_PIVOT 4
#define RECIPE_WIDTHS 24
#define ITEM_SYMBOL 3
#define ITEM_NUMBER 4

/* struct dense_model. Its queues are at 0. */
#define MODEL_BYTE_MAP 0x400
#define MODEL_SITES 0x400
#define MODEL_MODE_CODE 0x780
#define MODEL_CURSOR 0x7c0
#define MODEL_BLOCK_START 0x7d4
#define MODEL_PART_START 0x7d8
#define MODEL_ANCHORS 0x7dc
#define MODEL_LANDMARK_COUNT 0x81c
#define MODEL_LANDMARKS 0x820
#define MODEL_NEXT_MARK 0x824
#define MODEL_LAST_WAITER 0x828
#define MODEL_MATCH_MAP 0x82c
#define MODEL_OPEN_TABLE 0x83e
#define MODEL_HEADS 0xc80
#define MODEL_FAMILIES 0x1c80
#define MODEL_HIGH_HALVES 0x31c0
#define MODEL_MARKS 0x3200
#define MODEL_WAITERS 0x3600
#define MODEL_KEYS 0x4180

/* The size of a head, of a struct dense_site, and of a waiter. */
#define HEAD_SHIFT 4
#define HEAD_NEXT 12
#define SITE_OPERANDS 0
#define SITE_COPIED_OPERANDS 4
#define SITE_COPIED 8
#define SITE_LATE 12

#define MARK_SHIFT 3
#define MARK_CALLER 4
#define ANCHOR_SHIFT 3

/* struct dense_family_memory, whose recent values are at 0, and enum dense_family */
#define FAMILY_SIZE 0x440
#define FAMILY_POPULAR_COUNT 0x400
#define FAMILY_POPULAR 0x404
#define FAMILY_LANDMARK 0x408
#define FAMILY_LOCAL 0x40c
#define FAMILY_BASE 0x410
#define FAMILY_LATEST 0x414
#define FAMILY_TOP_TABLE 0x415
#define BRANCHES 0
#define CALLS 1
#define LOADS 2
#define ADDRESSES 3
#define HIGH_HALVES 4

#endif
