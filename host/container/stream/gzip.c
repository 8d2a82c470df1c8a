#include <libdeflate.h>
#include <string.h>
#include <sys/param.h>

#include "host/container/stream/job.h"
#include "lib/image/format.h"

enum { FLAGS_OFFSET = 3, FIXED_HEADER_SIZE = 10, TRAILER_SIZE = 8 };
enum { HAS_HEADER_CRC = 2, HAS_EXTRA = 4, HAS_NAME = 8, HAS_COMMENT = 16, RESERVED_FLAGS = 0xe0 };

static bool recognise(struct span start)
{
    return start.size > FLAGS_OFFSET && span_matches(start, 0, "\x1f\x8b\x08", 3) &&
           !(start.data[FLAGS_OFFSET] & RESERVED_FLAGS);
}

static struct span skip_string(struct span data)
{
    return span_from(data, strnlen((const char *)data.data, data.size) + 1);
}

static struct span skip_header(struct span data)
{
    uint8_t flags = data.data[FLAGS_OFFSET];

    data = span_from(data, FIXED_HEADER_SIZE);
    if (flags & HAS_EXTRA)
        data = span_from(data, 2U + span_le16(data, 0));
    if (flags & HAS_NAME)
        data = skip_string(data);
    if (flags & HAS_COMMENT)
        data = skip_string(data);
    return span_from(data, flags & HAS_HEADER_CRC ? 2 : 0);
}

/* libdeflate wants room for all of the output, and starts again if there was too little. */
static bool inflate_all(struct stream_job *job, size_t *read, size_t *written)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    size_t limit = (job->expected_size ? job->expected_size : MAX_IMAGE_SIZE) - job->total;
    size_t room = job->expected_size ? limit : STREAM_CHUNK_SIZE + USUAL_RATIO * job->in.size;
    /* The size, unless something follows the stream. */
    uint32_t last_word = span_le32(job->in, job->in.size - sizeof last_word);
    enum libdeflate_result result = LIBDEFLATE_BAD_DATA;

    if (last_word <= job->keep_limit)
        room = MAX(room, last_word);
    while (inflater) {
        room = MIN(room, limit);
        result = libdeflate_deflate_decompress_ex(inflater, job->in.data, job->in.size,
                                                  stream_room(job, room), room, read, written);
        if (result != LIBDEFLATE_INSUFFICIENT_SPACE || job->expected_size ||
            !stream_allows(job, room + 1) ||
            (last_word != UINT32_MAX && room > job->keep_limit && !stream_allows(job, last_word)))
            break;
        room = last_word > room && last_word <= limit ? last_word : 2 * room;
    }
    libdeflate_free_decompressor(inflater);
    return result == LIBDEFLATE_SUCCESS;
}

static bool decode(struct stream_job *job)
{
    size_t read;
    size_t written;

    job->in = skip_header(job->in);
    if (!inflate_all(job, &read, &written))
        return false;

    struct span trailer = span_slice(job->in, read, TRAILER_SIZE);
    return trailer.size == TRAILER_SIZE &&
           span_le32(trailer, 0) == libdeflate_crc32(0, job->out->data + job->out->size, written) &&
           stream_allows(job, span_le32(trailer, 4)) && span_le32(trailer, 4) == written &&
           stream_advance(job, read + TRAILER_SIZE, written);
}

const struct stream_format stream_gzip = {"gzip", true, recognise, decode};
