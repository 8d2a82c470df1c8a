/*
 * The decoder for the dense streams of piggy 0.1.0, which docs/dense-v1-format.md specifies. Only
 * the packer has it, to unpack old images. It reads tables and lists as today's decoder does.
 */
#ifndef HOST_CODEC_DENSE_V1_DECODER_H
#define HOST_CODEC_DENSE_V1_DECODER_H

#include "lib/codec/dense/input.h"

enum {
    V1_TOPICS = DENSE_TOPIC_QUEUE_SIZE,
    V1_ENDING_FORMS = 8,
    V1_SITE_FORMS = 56,
    V1_FORMS = 224,
    V1_MATCH_CONTEXTS = DENSE_LENGTH_CONTEXT + 1,
    V1_MARKS = 1 << 12,
    /* Units have two bytes or more, and the last match may overrun a damaged block. */
    V1_MAX_SITES = DENSE_MAX_BLOCK / 2 + DENSE_MAX_UNIT_MATCH,
};

/* Maps hold numbers of tables. */
struct v1_form {
    uint32_t bits;
    uint8_t size; /* 0 if the form is not in use */
    uint8_t rotation, mask, field_count, shift, operand;
    uint8_t widths[2];
    uint8_t head_maps[2][DENSE_REGISTERS], field_maps[2][DENSE_REGISTERS];
    uint8_t operand_map[2 * DENSE_MODES];
};

struct v1_model {
    enum dense_unit unit;
    enum dense_mode last_mode;
    struct dense_tables tables;
    uint8_t match_map[V1_MATCH_CONTEXTS], byte_map[DENSE_BYTE_CONTEXTS];
    struct v1_form forms[V1_FORMS];
    _Alignas(4) uint8_t form_of_key[1 << 16];
    struct dense_memory memory;
};

struct v1_site {
    uint32_t form, position;
    uint32_t distance; /* in bytes, of the match that copied it; or 0 */
};

struct v1_decoder {
    struct dense_input input;
    struct dense_speller speller;
    struct dense_landmarks landmarks;
    uint8_t *part;
    uint32_t position; /* in the part, of the next byte */
    /* Of the block: */
    uint32_t distance, site_count, marks_passed;
    struct v1_site sites[V1_MAX_SITES];
    struct {
        uint32_t position, caller;
    } marks[V1_MAX_SITES];
};

/* blocks.c: decodes tokens up to `end`, and then their operands. */
void v1_decode_block(struct v1_decoder *decoder, struct v1_model *model, uint32_t end);

#endif
