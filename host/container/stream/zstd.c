#include <zstd.h>

#include "host/container/stream/job.h"

enum { MAX_WINDOW_LOG = 28 }; /* the largest Image */

static bool recognise(struct span start)
{
    return span_le32(start, 0) == ZSTD_MAGICNUMBER;
}

static bool run(struct stream_job *job, ZSTD_DCtx *context, size_t room)
{
    for (size_t wanted = 1; wanted; room = STREAM_CHUNK_SIZE) {
        ZSTD_inBuffer in = {job->in.data, job->in.size, 0};
        ZSTD_outBuffer out = {stream_room(job, room), room, 0};

        wanted = ZSTD_decompressStream(context, &out, &in);
        if (ZSTD_isError(wanted) || in.pos + out.pos == 0 || !stream_advance(job, in.pos, out.pos))
            return false;
    }
    return true;
}

static bool decode(struct stream_job *job)
{
    unsigned long long size = ZSTD_getFrameContentSize(job->in.data, job->in.size);
    bool has_size = size < ZSTD_CONTENTSIZE_ERROR;

    if (has_size && !stream_allows(job, size))
        return false;

    /* Given room for the whole frame, libzstd decodes it without a window of its own. */
    ZSTD_DCtx *context = ZSTD_createDCtx();
    bool decoded =
        context &&
        !ZSTD_isError(ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, MAX_WINDOW_LOG)) &&
        run(job, context, has_size && size <= job->keep_limit ? (size_t)size : STREAM_CHUNK_SIZE);
    ZSTD_freeDCtx(context);
    return decoded;
}

const struct stream_format stream_zstd = {"zstd", true, recognise, decode};
