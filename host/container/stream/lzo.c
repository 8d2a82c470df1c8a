/* The file format of lzop, whose numbers are big-endian. */
#include <libdeflate.h>
#include <lzo/lzo1x.h>
#include <string.h>

#include "host/container/stream/job.h"

enum {
    VERSION_OFFSET = 9,
    OLDEST_VERSION = 0x0940, /* from 1998; earlier headers lack some fields */
    FLAGS_OFFSET = 17,
    NAME_SIZE_OFFSET = 33,
    MAX_BLOCK_SIZE = 64 << 20,
};

enum {
    ADLER_OF_OUTPUT = 0x1,
    ADLER_OF_INPUT = 0x2,
    EXTRA_FIELD = 0x40,
    CRC_OF_OUTPUT = 0x100,
    CRC_OF_INPUT = 0x200,
    FILTER = 0x800,
};

static bool recognise(struct span start)
{
    return span_matches(start, 0, "\x89LZO\0\r\n\x1a\n", VERSION_OFFSET);
}

static uint32_t take_word(struct stream_job *job)
{
    uint32_t word = span_be32(job->in, 0);

    stream_advance(job, sizeof word, 0);
    return word;
}

static bool decode_block(struct stream_job *job, uint32_t flags, uint32_t size)
{
    uint32_t packed_size = take_word(job);
    uint32_t adler = flags & ADLER_OF_OUTPUT ? take_word(job) : 0;
    uint32_t crc = flags & CRC_OF_OUTPUT ? take_word(job) : 0;
    bool stored = packed_size == size;

    if (!stored && (flags & ADLER_OF_INPUT))
        take_word(job);
    if (!stored && (flags & CRC_OF_INPUT))
        take_word(job);
    if (!stream_allows(job, size) || size > MAX_BLOCK_SIZE || packed_size > job->in.size)
        return false;

    uint8_t *out = stream_room(job, size);
    lzo_uint written = size;
    if (stored)
        memcpy(out, job->in.data, size);
    else if (lzo1x_decompress_safe(job->in.data, packed_size, out, &written, NULL) != LZO_E_OK)
        return false;
    return written == size &&
           (!(flags & ADLER_OF_OUTPUT) || libdeflate_adler32(1, out, size) == adler) &&
           (!(flags & CRC_OF_OUTPUT) || libdeflate_crc32(0, out, size) == crc) &&
           stream_advance(job, packed_size, size);
}

static bool decode(struct stream_job *job)
{
    uint32_t flags = span_be32(job->in, FLAGS_OFFSET);

    if (job->in.size <= NAME_SIZE_OFFSET || (flags & (EXTRA_FIELD | FILTER)) ||
        span_be32(job->in, VERSION_OFFSET) >> 16 < OLDEST_VERSION || lzo_init() != LZO_E_OK)
        return false;
    stream_advance(job, NAME_SIZE_OFFSET + 1U + job->in.data[NAME_SIZE_OFFSET], 0);
    take_word(job); /* the header's checksum */

    while (job->in.size >= sizeof(uint32_t)) {
        uint32_t size = take_word(job);

        if (size == 0)
            return true;
        if (!decode_block(job, flags, size))
            break;
    }
    return false;
}

const struct stream_format stream_lzo = {"lzo", true, recognise, decode};
