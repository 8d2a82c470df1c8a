/* Parses each block in slices, in parallel, and writes the frame. */
#include <endian.h>
#include <string.h>

#include "host/codec/codec.h"
#include "host/codec/lz4/parse.h"
#include "host/util/progress.h"
#include "lib/codec/lz4/lz4.h"

enum { SLICES = LZ4_BLOCK_SIZE / PARSE_MAX_SIZE };

static size_t min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static uint8_t *write_length_bytes(uint8_t *out, size_t length)
{
    if (length < LZ4_EXTENDED)
        return out;
    for (length -= LZ4_EXTENDED; length >= LZ4_MORE_LENGTH; length -= LZ4_MORE_LENGTH)
        *out++ = LZ4_MORE_LENGTH;
    *out++ = (uint8_t)length;
    return out;
}

/* The last sequence of a block has no match. */
static uint8_t *write_sequence(uint8_t *out, struct span literals, const struct placed_match *match)
{
    size_t length = match ? (size_t)match->length - LZ4_MIN_MATCH : 0;

    *out++ = (uint8_t)(min(literals.size, LZ4_EXTENDED) << 4 | min(length, LZ4_EXTENDED));
    out = write_length_bytes(out, literals.size);
    out = mempcpy(out, literals.data, literals.size);
    if (!match)
        return out;
    *out++ = (uint8_t)match->offset;
    *out++ = (uint8_t)(match->offset >> 8);
    return write_length_bytes(out, length);
}

static void write_word(uint8_t *out, size_t value)
{
    uint32_t word = htole32((uint32_t)value);

    memcpy(out, &word, sizeof word);
}

static void write_block(struct span block, const struct bytes slices[SLICES], struct bytes *stream)
{
    /* No match takes more room than its bytes would as literals. */
    uint8_t *header = bytes_extend(stream, sizeof(uint32_t) + block.size + block.size / 255 + 16);
    uint8_t *out = header + sizeof(uint32_t);
    size_t done = 0;

    for (size_t slice = 0; slice < SLICES; slice++) {
        const struct placed_match *matches = (const void *)slices[slice].data;

        for (size_t left = slices[slice].size / sizeof *matches; left > 0; left--) {
            const struct placed_match *match = &matches[left - 1];
            struct span literals = {block.data + done, match->position - done};

            out = write_sequence(out, literals, match);
            done = match->position + match->length;
        }
    }
    out = write_sequence(out, (struct span){block.data + done, block.size - done}, NULL);
    write_word(header, (size_t)(out - header) - sizeof(uint32_t));
    stream->size = (size_t)(out - stream->data);
}

static void encode_block(struct span block, struct bytes *stream)
{
    struct bytes slices[SLICES] = {0};

#pragma omp parallel for schedule(dynamic)
    for (size_t start = 0; start < block.size; start += PARSE_MAX_SIZE) {
        size_t end = min(start + PARSE_MAX_SIZE, block.size);

        lz4_parse(block, (uint32_t)start, (uint32_t)end, &slices[start / PARSE_MAX_SIZE]);
        progress_advance(end - start);
    }
    write_block(block, slices, stream);
    for (size_t slice = 0; slice < SLICES; slice++)
        bytes_free(&slices[slice]);
}

static bool lz4_encode(struct span image, struct bytes *stream)
{
    write_word(bytes_extend(stream, sizeof(uint32_t)), LZ4_LEGACY_MAGIC);
    for (size_t at = 0; at < image.size; at += LZ4_BLOCK_SIZE)
        encode_block((struct span){image.data + at, min(image.size - at, LZ4_BLOCK_SIZE)}, stream);
    return true;
}

const struct codec lz4_codec = {
    .name = "lz4",
    .id = CODEC_LZ4,
    .encode = lz4_encode,
    .decode = lz4_decode,
};
