/* What the adapter of each library works with. */
#ifndef HOST_CONTAINER_STREAM_JOB_H
#define HOST_CONTAINER_STREAM_JOB_H

#include "host/container/stream/stream.h"

struct stream_job {
    struct span in; /* still to read; other data may follow the stream */
    struct bytes *out;
    size_t expected_size; /* or 0 */
    size_t total;         /* decoded so far */
    size_t keep_limit;    /* past this much, output is only counted */
    bool too_large;
    bool is_past_first_member;
    bool holds_stream; /* and is far too large for that */
};

enum { STREAM_CHUNK_SIZE = 1 << 20, USUAL_RATIO = 4 /* of an Image to its stream, at most */ };

extern const struct stream_format stream_gzip, stream_xz, stream_lzma, stream_lz4_frame,
    stream_lz4_legacy, stream_lzo, stream_zstd;

/* Whether `size` more bytes of output stay within the limit; if not, the job is too large. */
bool stream_allows(struct stream_job *job, uint64_t size);

/* Where the next `size` bytes of output go. Earlier output may have moved, or be gone. */
uint8_t *stream_room(struct stream_job *job, size_t size);

/* Accounts for bytes read and written. Returns false if the job has become too large. */
bool stream_advance(struct stream_job *job, size_t read, size_t written);

#endif
