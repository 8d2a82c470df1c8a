/* One run of a decoder, made in the same way on the host and in QEMU. trials.py has this layout. */
#ifndef TESTS_DECODERS_TRIAL_H
#define TESTS_DECODERS_TRIAL_H

#include "lib/codec/codec.h"

#define NOT_IN_PLACE UINT32_MAX

struct outcome {
    uint32_t has_ended;
    uint32_t is_accepted;
    uint32_t is_image; /* the output equals the trial's */
    uint32_t is_within_buffers;
    uint32_t lead; /* on the host */
    struct checksum stream_sum;
};

/* Offsets count from the start of the batch. */
struct trial {
    uint32_t stream_offset, stream_size;
    uint32_t image_offset, image_size;
    uint32_t lead; /* to decode in place with, or NOT_IN_PLACE */
    struct outcome outcome;
};

struct batch {
    uint32_t workspace_size;
    uint32_t trial_count;
    struct trial trials[];
};

enum buffer { BUFFER_INPUT, BUFFER_OUTPUT, BUFFER_WORKSPACE, BUFFER_COUNT };

void trial_run(struct batch *batch, struct trial *trial, decode_function *decode,
               uint32_t features);

/* Each platform has these. Closing a buffer tells whether what lies round it is unchanged. */
uint8_t *buffer_open(enum buffer buffer, uint32_t size, uint32_t alignment);
bool buffer_close(enum buffer buffer);

#endif
