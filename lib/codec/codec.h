/* What the stub and the packer ask of a decoder. lib/codec/NAME defines NAME_decode. */
#ifndef LIB_CODEC_CODEC_H
#define LIB_CODEC_CODEC_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/cpu_features.h"
#include "lib/image/checksum.h"

enum codec_id {
    CODEC_GZIP = 1,
    CODEC_LZ4 = 2,
    CODEC_XZ = 3,
    CODEC_DENSE_V1 = 4, /* of piggy 0.1.0 */
    CODEC_DENSE = 5,
};

enum {
    /* Bytes past the input that a decoder may read, and past the output that it may write. */
    DECODE_SLACK = 512,
    WORKSPACE_ALIGNMENT = 64,
    DECODE_TRAIL_STEP = 256,
    PAUSE_PIECE_SIZE = 4 << 10,
};

struct decode_job;
typedef void pause_function(struct decode_job *job, const void *position);

/*
 * The input may lie inside the output (see decode_track). So a decoder calls checksum_cover
 * on a piece of input before its output can reach it: best next to reading it, while it is cached.
 * The caller finishes the sum and compares it afterwards: a decoder sees damaged input, and must
 * then still end, having stayed within its buffers.
 */
struct decode_job {
    const uint8_t *in; /* word-aligned */
    uint32_t in_size;
    uint8_t *out; /* word-aligned */
    uint32_t out_size;
    void *workspace; /* uninitialised; the codec's row in the packer gives its size */
    uint32_t features;
    struct checksum_pass checksum; /* starts at `in` */
    pause_function *pause;         /* or NULL; see decode_pause */
    const void *last_pause;        /* for that function's own use */
#ifndef PIGGY_STUB
    uint32_t lead; /* the most by which output ran ahead of input, each from its start */
    /* NULL, or for each step of the output up to its end: the input used by then, if reported. */
    uint32_t *trail;
#endif
};

/* Returns whether the stream was well formed and gave exactly out_size bytes. */
typedef bool decode_function(struct decode_job *job);

/*
 * Lets the stub feed a watchdog. `position` is where the decoder is writing, in the output or the
 * workspace. It calls this before it has gone on by 64 KiB, however little input that takes.
 */
static inline void decode_pause(struct decode_job *job, const void *position)
{
    if (job->pause)
        job->pause(job, position);
}

/* How much of a long stretch of output to write before the next pause. */
static inline uint32_t decode_piece(const struct decode_job *job, uint32_t size)
{
    return job->pause && size > PAUSE_PIECE_SIZE ? PAUSE_PIECE_SIZE : size;
}

/*
 * Tells the packer that output up to `written_end` is written while input from `unread` is still
 * needed. The stub keeps the input that far ahead, plus DECODE_SLACK for the wider stores of
 * loops in assembly.
 */
static inline void decode_track(struct decode_job *job, const uint8_t *unread,
                                const uint8_t *written_end)
{
#ifdef PIGGY_STUB
    (void)job;
    (void)unread;
    (void)written_end;
#else
    int64_t lead = (written_end - job->out) - (unread - job->in);

    if (lead > job->lead)
        job->lead = (uint32_t)lead;
    if (job->trail && written_end <= job->out + job->out_size && unread <= job->in + job->in_size)
        job->trail[(written_end - job->out + DECODE_TRAIL_STEP - 1) / DECODE_TRAIL_STEP] =
            (uint32_t)(unread - job->in);
#endif
}

#endif
