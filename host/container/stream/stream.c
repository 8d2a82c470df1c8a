#include <sys/param.h>

#include "host/container/stream/job.h"
#include "host/util/failure.h"
#include "lib/image/format.h"

/* No kernel is this large and also shrinks this much. */
enum { SUSPECT_SIZE = 32 << 20, SUSPECT_RATIO = 16 };

static const struct stream_format *const formats[] = {
    &stream_gzip, &stream_xz,   &stream_lz4_frame, &stream_lz4_legacy,
    &stream_lzo,  &stream_zstd, &stream_lzma,      NULL};

const struct stream_format *stream_recognise(struct span data)
{
    const struct stream_format *const *format = formats;

    while (*format && !(*format)->recognise(data))
        format++;
    return *format;
}

bool stream_allows(struct stream_job *job, uint64_t size)
{
    job->too_large |= size > MAX_IMAGE_SIZE - job->total;
    return !job->too_large;
}

uint8_t *stream_room(struct stream_job *job, size_t size)
{
    if (job->total > job->keep_limit) {
        /* What is compressed does not shrink again, so the bulk of this could only be filler. */
        job->holds_stream |= job->out->size == job->total && stream_recognise(span_of(*job->out));
        job->out->size = 0;
    }
    return bytes_reserve(job->out, size);
}

bool stream_advance(struct stream_job *job, size_t read, size_t written)
{
    if (!stream_allows(job, written) || job->holds_stream)
        return false;
    job->in = span_from(job->in, read);
    job->out->size += written;
    job->total += written;
    return !job->expected_size || job->total <= job->expected_size;
}

/* Streams that follow one another are one file, as each format's own tool has it. */
static bool decode_members(const struct stream_format *format, struct stream_job *job)
{
    bool decoded = format->decode(job);

    job->is_past_first_member = true;
    while (decoded && format->recognise(job->in))
        decoded = format->decode(job);
    if (job->holds_stream)
        return failure("too large: the %s stream holds another stream, and over 32 MiB",
                       format->name);
    if (job->too_large)
        return failure("too large: the %s stream holds more than the limit of 256 MiB",
                       format->name);
    if (!decoded || (job->expected_size && job->total != job->expected_size))
        return failure("the %s stream is damaged or cut short", format->name);
    return true;
}

bool stream_decode(const struct stream_format *format, struct span *data, size_t expected_size,
                   struct bytes *out)
{
    /* A small file gets much memory only once it has shown that it stays within the limit. */
    struct stream_job job = {.in = *data,
                             .out = out,
                             .expected_size = expected_size,
                             .keep_limit = SUSPECT_SIZE + SUSPECT_RATIO * data->size};

    if (expected_size)
        job.keep_limit = expected_size;
    bytes_reserve(out, MIN(USUAL_RATIO * data->size, SUSPECT_SIZE));
    if (!decode_members(format, &job))
        return false;
    if (out->size != job.total) {
        out->size = 0;
        job = (struct stream_job){.in = *data, .out = out, .keep_limit = job.total};
        if (!decode_members(format, &job))
            return false;
    }
    *data = job.in;
    return true;
}
