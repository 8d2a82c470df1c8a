/* What the encoder knows of the instruction sets: how to take each kind of unit apart. */
#ifndef HOST_CODEC_DENSE_PATTERNS_H
#define HOST_CODEC_DENSE_PATTERNS_H

#include "host/codec/dense/encoder.h"

struct pattern {
    uint32_t test_mask, test_bits;
    uint32_t form_mask;        /* units that agree in these bits share a form */
    uint32_t first_field_mask; /* if wide; the last field is the rest, but for the operand */
    uint8_t operand;
    bool ends_flow;
};

/* The size of a unit, and the bits of it that one form of patch may change. */
struct patch {
    uint32_t size, mask;
};

/* The first pattern that fits. The tests look only at bits of the unit's key. */
const struct pattern *dense_pattern(enum region region, uint32_t word);

/* The same, but that a branch within a function, or a return, is no site. */
const struct pattern *dense_plain_thumb_pattern(const struct pattern *pattern);

/* For units too rare to have a form of their own. */
const struct pattern *dense_general_pattern(uint32_t size);
const struct pattern *dense_pointer_pattern(void);

const struct patch *dense_patches(enum region region);

#endif
