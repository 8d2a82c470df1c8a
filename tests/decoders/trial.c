#include "tests/decoders/trial.h"

#include <string.h>

/* Ones, as from erased flash, keep a decoder reading a length or a code for longest. */
enum { WORD_SIZE = 4, STALE_BYTE = 0xff };

static uint8_t *open_stale(enum buffer buffer, uint32_t size, uint32_t alignment)
{
    return memset(buffer_open(buffer, size, alignment), STALE_BYTE, size);
}

/* Returns where the input goes. */
static uint8_t *open_buffers(const struct trial *trial, struct decode_job *job)
{
    uint32_t in_room = job->in_size + DECODE_SLACK;
    uint32_t out_room = job->out_size + DECODE_SLACK;

    if (trial->lead == NOT_IN_PLACE) {
        job->out = open_stale(BUFFER_OUTPUT, out_room, WORD_SIZE);
        return open_stale(BUFFER_INPUT, in_room, WORD_SIZE);
    }

    uint32_t ahead = (trial->lead + DECODE_SLACK + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE;

    if (out_room < ahead + in_room)
        out_room = ahead + in_room;
    job->out = open_stale(BUFFER_OUTPUT, out_room, WORD_SIZE);
    return job->out + ahead;
}

void trial_run(struct batch *batch, struct trial *trial, decode_function *decode, uint32_t features)
{
    const uint8_t *stream = (const uint8_t *)batch + trial->stream_offset;
    const uint8_t *image = (const uint8_t *)batch + trial->image_offset;
    struct outcome *outcome = &trial->outcome;
    struct decode_job job = {
        .in_size = trial->stream_size,
        .out_size = trial->image_size,
        .workspace = open_stale(BUFFER_WORKSPACE, batch->workspace_size, WORKSPACE_ALIGNMENT),
        .features = features,
    };

    job.in = memcpy(open_buffers(trial, &job), stream, job.in_size);
    checksum_start(&job.checksum, job.in, job.in_size, features);
    outcome->is_accepted = decode(&job);
    outcome->stream_sum = checksum_finish(&job.checksum);
    outcome->is_image = memcmp(job.out, image, job.out_size) == 0;
#ifndef PIGGY_STUB
    outcome->lead = job.lead;
#endif
    outcome->is_within_buffers = buffer_close(BUFFER_WORKSPACE);
    outcome->is_within_buffers &= buffer_close(BUFFER_OUTPUT);
    if (trial->lead == NOT_IN_PLACE) {
        outcome->is_within_buffers &= memcmp(job.in, stream, job.in_size) == 0;
        outcome->is_within_buffers &= buffer_close(BUFFER_INPUT);
    }
    outcome->has_ended = true;
}
