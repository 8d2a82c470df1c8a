/* LZ4 in its frame format, and in the legacy format that Linux uses. */
#include <lz4.h>
#include <lz4frame.h>

#include "host/container/stream/job.h"

enum {
    FRAME_MAGIC = 0x184d2204,
    FRAME_BLOCK_SIZE = 4 << 20, /* the largest; with this much room, liblz4 need not copy */
    LEGACY_MAGIC = 0x184c2102,
    LEGACY_BLOCK_SIZE = 8 << 20,
};

static bool recognise_frame(struct span start)
{
    return span_le32(start, 0) == FRAME_MAGIC;
}

static bool run_frame(struct stream_job *job, LZ4F_dctx *context)
{
    LZ4F_frameInfo_t frame;
    size_t read = job->in.size;
    size_t wanted = LZ4F_getFrameInfo(context, &frame, job->in.data, &read);

    if (LZ4F_isError(wanted) || !stream_allows(job, frame.contentSize))
        return false;
    stream_advance(job, read, 0);
    while (wanted) {
        size_t written = FRAME_BLOCK_SIZE;
        uint8_t *out = stream_room(job, written);

        read = job->in.size;
        wanted = LZ4F_decompress(context, out, &written, job->in.data, &read, NULL);
        if (LZ4F_isError(wanted) || read + written == 0 || !stream_advance(job, read, written))
            return false;
    }
    return true;
}

static bool decode_frame(struct stream_job *job)
{
    LZ4F_dctx *context = NULL;
    bool decoded = !LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) &&
                   run_frame(job, context);

    LZ4F_freeDecompressionContext(context);
    return decoded;
}

static bool recognise_legacy(struct span start)
{
    return span_le32(start, 0) == LEGACY_MAGIC;
}

/* No mark ends the stream: where a block's size would be, a size word or padding may follow. */
static bool decode_legacy(struct stream_job *job)
{
    bool after_full_block = true;

    stream_advance(job, sizeof(uint32_t), 0);
    while (!job->expected_size || job->total < job->expected_size) {
        uint32_t size = span_le32(job->in, 0);
        struct span block = span_slice(job->in, sizeof size, size);

        if (size == 0 || size > LZ4_COMPRESSBOUND(LEGACY_BLOCK_SIZE))
            break;

        int written = block.size < size
                          ? -1
                          : LZ4_decompress_safe((const char *)block.data,
                                                (char *)stream_room(job, LEGACY_BLOCK_SIZE),
                                                (int)size, LEGACY_BLOCK_SIZE);
        if (written <= 0)
            return !after_full_block || size == job->total;
        if (!stream_advance(job, sizeof size + size, (size_t)written))
            return false;
        after_full_block = written == LEGACY_BLOCK_SIZE;
    }
    return job->total != 0;
}

const struct stream_format stream_lz4_frame = {"lz4", true, recognise_frame, decode_frame};
const struct stream_format stream_lz4_legacy = {"lz4", false, recognise_legacy, decode_legacy};
