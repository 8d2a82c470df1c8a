/* xz, and the older .lzma format. */
#include <lzma.h>

#include "host/container/stream/job.h"
#include "lib/image/format.h"

enum {
    /* A dictionary as large as the largest Image, and the decoder's own state. */
    MEMORY_LIMIT = MAX_IMAGE_SIZE + (1 << 20),
    PROPERTIES_END = 9 * 5 * 5,
    DICTIONARY_OFFSET = 1,
    SIZE_OFFSET = 5,
    ALONE_HEADER_SIZE = 13,
};

static bool run(struct stream_job *job, lzma_stream *stream, lzma_ret status)
{
    bool allowed = true;

    while (allowed && status == LZMA_OK) {
        stream->next_in = job->in.data;
        stream->avail_in = job->in.size;
        stream->next_out = stream_room(job, STREAM_CHUNK_SIZE);
        stream->avail_out = STREAM_CHUNK_SIZE;
        status = lzma_code(stream, LZMA_FINISH);
        allowed = stream_advance(job, job->in.size - stream->avail_in,
                                 STREAM_CHUNK_SIZE - stream->avail_out);
    }
    job->too_large |= status == LZMA_MEMLIMIT_ERROR;
    lzma_end(stream);
    return allowed && status == LZMA_STREAM_END;
}

static bool recognise_xz(struct span start)
{
    return span_matches(start, 0, "\3757zXZ", 6);
}

/* What the index at the end of the file says, or 0 if the file ends with something else. */
static uint64_t indexed_size(struct span file)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_index *index = NULL;
    uint64_t size = 0;

    if (lzma_file_info_decoder(&stream, &index, STREAM_CHUNK_SIZE, file.size) == LZMA_OK) {
        stream.next_in = file.data;
        stream.avail_in = file.size;
        if (lzma_code(&stream, LZMA_RUN) == LZMA_STREAM_END)
            size = lzma_index_uncompressed_size(index);
    }
    lzma_index_end(index, NULL);
    lzma_end(&stream);
    return size;
}

static bool decode_xz(struct stream_job *job)
{
    lzma_stream stream = LZMA_STREAM_INIT;

    return (job->is_past_first_member || stream_allows(job, indexed_size(job->in))) &&
           run(job, &stream, lzma_stream_decoder(&stream, MEMORY_LIMIT, 0));
}

/* The format has no magic: go by the values that encoders put in its header. */
static bool recognise_lzma(struct span start)
{
    if (start.size <= ALONE_HEADER_SIZE || start.data[0] == 0 || start.data[0] >= PROPERTIES_END ||
        start.data[ALONE_HEADER_SIZE] != 0)
        return false;

    uint32_t dictionary = span_le32(start, DICTIONARY_OFFSET);
    uint32_t low = span_le32(start, SIZE_OFFSET);
    uint32_t high = span_le32(start, SIZE_OFFSET + 4);
    return dictionary >= LZMA_DICT_SIZE_MIN && dictionary >> __builtin_ctz(dictionary) <= 3 &&
           ((low & high) == UINT32_MAX || (low != 0 && high == 0));
}

static bool decode_lzma(struct stream_job *job)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    bool has_size = span_le32(job->in, SIZE_OFFSET + 4) == 0;

    return (!has_size || stream_allows(job, span_le32(job->in, SIZE_OFFSET))) &&
           run(job, &stream, lzma_alone_decoder(&stream, MEMORY_LIMIT));
}

const struct stream_format stream_xz = {"xz", true, recognise_xz, decode_xz};
const struct stream_format stream_lzma = {"lzma", false, recognise_lzma, decode_lzma};
