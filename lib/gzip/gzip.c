/* The adapter around zlib's inflate. */
#include "lib/gzip/gzip.h"

#include <zlib.h>

enum { STEP_SIZE = 32 * 1024 };

static void *take_workspace(void *cursor, unsigned count, unsigned size)
{
    uint8_t **next = cursor;
    uint8_t *taken = *next;

    *next += count * size;
    return taken;
}

static void keep_workspace(void *cursor, void *taken)
{
    (void)cursor;
    (void)taken;
}

bool gzip_decode(struct decode_job *job)
{
    if (job->in_size < GZIP_HEADER_SIZE + GZIP_TRAILER_SIZE)
        return false;

    uint8_t *workspace = job->workspace;
    z_stream stream = {
        .next_in = (uint8_t *)job->in + GZIP_HEADER_SIZE,
        .avail_in = job->in_size - GZIP_HEADER_SIZE - GZIP_TRAILER_SIZE,
        .next_out = job->out,
        .zalloc = take_workspace,
        .zfree = keep_workspace,
        .opaque = &workspace,
    };
    int status = inflateInit2(&stream, -MAX_WBITS);

    checksum_cover(&job->checksum, job->in + job->in_size);
    while (status == Z_OK) {
        uint32_t room = job->out_size - (uint32_t)stream.total_out;

        stream.avail_out = room < STEP_SIZE ? room : STEP_SIZE;
        decode_track(job, stream.next_in, stream.next_out + stream.avail_out);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    return status == Z_STREAM_END && stream.total_out == job->out_size;
}
