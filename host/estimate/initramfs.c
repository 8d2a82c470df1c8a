#include "host/estimate/initramfs.h"

#include "host/container/stream/stream.h"
#include "host/estimate/survey.h"
#include "lib/image/format.h"

enum {
    ALIGNMENT = 4, /* the least that Linux's linker scripts have given it */
    LEAST_SAVING = 8 << 10,
    /* Bounds on the work for an Image that is full of streams, or of what looks like them. */
    MOST_STREAMS = 64,
    MOST_DECODED = MAX_IMAGE_SIZE,
    SLICE_SIZE = 192 << 10,
    SLICES = 8,
};

struct initramfs {
    const char *format;
    struct span stream;
    struct bytes archive;
};

/* Linux too tells the format by two bytes. This spares asking each format at every word. */
static bool may_start_stream(const uint8_t *at)
{
    enum { GZIP = 0x1f8b, LZMA = 0x5d00, XZ = 0xfd37, LZO = 0x894c, LZ4 = 0x0221, ZSTD = 0x28b5 };
    int magic = at[0] << 8 | at[1];

    return magic == GZIP || magic == LZMA || magic == XZ || magic == LZO || magic == LZ4 ||
           magic == ZSTD;
}

static bool is_cpio(struct span data)
{
    return span_matches(data, 0, "070701", 6) || span_matches(data, 0, "070702", 6);
}

/* Passes over the default archive, which holds only /dev/console and /root. */
static bool find_initramfs(struct span image, struct initramfs *found)
{
    size_t streams = 0, decoded = 0;

    for (size_t at = 0; at + LEAST_SAVING < image.size; at += ALIGNMENT) {
        if (!may_start_stream(image.data + at))
            continue;

        struct span rest = span_from(image, at);
        const struct stream_format *format = stream_recognise(rest);
        if (!format)
            continue;
        found->archive.size = 0;
        if (stream_decode(format, &rest, 0, &found->archive)) {
            found->format = format->name;
            found->stream = span_slice(image, at, image.size - at - rest.size);
            if (found->stream.size > LEAST_SAVING && is_cpio(span_of(found->archive)))
                return true;
            at += (found->stream.size - 1) / ALIGNMENT * ALIGNMENT;
        }
        decoded += found->archive.size;
        if (++streams == MOST_STREAMS || decoded > MOST_DECODED)
            break;
    }
    return false;
}

/*
 * Compresses only slices of large data. The yardstick, which is quick enough for both, then says
 * how the whole compares with them. Returns 0 if the encoder fails.
 */
static size_t estimate_packed_size(struct span data, struct variant variant)
{
    struct bytes sample = {0}, stream = {0};
    bool is_sampled = data.size > (size_t)SLICES * SLICE_SIZE;
    size_t stride = is_sampled ? data.size / SLICES / ALIGNMENT * ALIGNMENT : SLICE_SIZE;
    uint64_t size = 0;

    for (size_t i = 0; i < SLICES && i * stride < data.size; i++) {
        struct span slice = span_slice(data, i * stride, SLICE_SIZE);

        bytes_append(&sample, slice.data, slice.size);
    }
    if (variant_encode(variant, span_of(sample), &stream))
        size = stream.size;
    if (is_sampled)
        size = size * survey_yardstick(data) / survey_yardstick(span_of(sample));
    bytes_free(&sample);
    bytes_free(&stream);
    return (size_t)size;
}

static void advise(const struct initramfs *found, struct variant variant, struct bytes *advice)
{
    /* A stream of lz4 or lzo, which have no entropy coder, does shrink a little more. */
    size_t now = estimate_packed_size(found->stream, variant);
    size_t then = estimate_packed_size(span_of(found->archive), variant);

    if (then && then + LEAST_SAVING <= now)
        bytes_print(advice,
                    "the kernel holds an initramfs in %s, of %zu KiB; left uncompressed "
                    "(CONFIG_INITRAMFS_COMPRESSION_NONE), it would save about %zu KiB, but take "
                    "%zu KiB of the Image",
                    found->format, found->stream.size >> 10, (now - then) >> 10,
                    found->archive.size >> 10);
}

void initramfs_advise(struct span image, struct variant variant, struct bytes *advice)
{
    struct initramfs found = {0};

    if (find_initramfs(image, &found))
        advise(&found, variant, advice);
    bytes_free(&found.archive);
}
