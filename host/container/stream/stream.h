/* Standard compressed streams, read with the system's libraries. */
#ifndef HOST_CONTAINER_STREAM_STREAM_H
#define HOST_CONTAINER_STREAM_STREAM_H

#include "host/util/bytes.h"

struct stream_job;

struct stream_format {
    const char *name;
    bool has_checksum;
    bool (*recognise)(struct span start);
    /* Decodes one stream. Returns false if it is damaged, or if the job has become too large. */
    bool (*decode)(struct stream_job *job);
};

/* The format of the stream that starts `data`, or NULL. */
const struct stream_format *stream_recognise(struct span data);

/*
 * Decodes the stream that starts `*data` into the empty `out`, which needs freeing either way, and
 * advances `*data` past it. Unless `expected_size` is 0, any other size is a failure.
 */
bool stream_decode(const struct stream_format *format, struct span *data, size_t expected_size,
                   struct bytes *out);

#endif
