/* The xz encoder: liblzma, with the settings that do best on a sample of the Image. */
#include <lzma.h>

#include "host/codec/codec.h"
#include "host/util/failure.h"
#include "host/util/progress.h"
#include "lib/codec/xz/xz.h"

enum {
    MAX_DICTIONARY_SIZE = 32 << 20, /* the encoder needs 11 times as much memory */
    /* Matches this long end the search for a parse. On kernels, xz's 273 gives larger streams. */
    NICE_LENGTH = 128,
    SEARCH_DEPTH = 512,
    STEP_SIZE = 256 << 10,
    /* The sample is a twelfth of a large Image, in slices from all over it. */
    SLICE_SIZE = 32 << 10,
    SLICE_STRIDE = 12 * SLICE_SIZE,
    MIN_SLICES = 4,
};

struct settings {
    lzma_vli branch_filter;
    uint32_t lc; /* bits of the previous byte that choose a literal's model */
    uint32_t lp; /* bits of its position that do */
};

#define NO_FILTER LZMA_VLI_UNKNOWN

/* For data, for code without calls, for ARM and for Thumb-2. Of equals the first wins. */
static const struct settings candidates[] = {
    {NO_FILTER, 3, 0},
    {NO_FILTER, 2, 2},
    {LZMA_FILTER_ARM, 2, 2},
    {LZMA_FILTER_ARMTHUMB, 3, 1},
};

enum { CANDIDATE_COUNT = sizeof candidates / sizeof *candidates };

static lzma_ret start_encoder(lzma_stream *encoder, const struct settings *settings, size_t size)
{
    lzma_options_lzma options = {
        .dict_size = size < LZMA_DICT_SIZE_MIN    ? LZMA_DICT_SIZE_MIN
                     : size < MAX_DICTIONARY_SIZE ? (uint32_t)size
                                                  : MAX_DICTIONARY_SIZE,
        .lc = settings->lc,
        .lp = settings->lp,
        .pb = LZMA_PB_DEFAULT,
        .mode = LZMA_MODE_NORMAL,
        .nice_len = NICE_LENGTH,
        .mf = LZMA_MF_BT4,
        .depth = SEARCH_DEPTH,
    };
    const lzma_filter filters[] = {
        {settings->branch_filter, NULL}, {LZMA_FILTER_LZMA2, &options}, {LZMA_VLI_UNKNOWN, NULL}};

    return lzma_stream_encoder(encoder, filters + (settings->branch_filter == NO_FILTER),
                               LZMA_CHECK_CRC32);
}

/* Returns false if liblzma has no memory. */
static bool compress(struct span input, const struct settings *settings, bool shows_progress,
                     struct bytes *stream)
{
    lzma_stream encoder = LZMA_STREAM_INIT;
    lzma_ret result = start_encoder(&encoder, settings, input.size);

    encoder.next_in = input.data;
    while (result == LZMA_OK) {
        size_t left = input.size - (size_t)encoder.total_in;

        encoder.avail_in = left < STEP_SIZE ? left : STEP_SIZE;
        encoder.next_out = bytes_extend(stream, STEP_SIZE);
        encoder.avail_out = STEP_SIZE;
        result = lzma_code(&encoder, left <= STEP_SIZE ? LZMA_FINISH : LZMA_RUN);
        stream->size -= encoder.avail_out;
        if (shows_progress)
            progress_advance(left - (input.size - encoder.total_in));
    }
    lzma_end(&encoder);
    return result == LZMA_STREAM_END;
}

static struct bytes take_sample(struct span image)
{
    struct bytes sample = {0};
    size_t stride = SLICE_STRIDE;

    while (stride > SLICE_SIZE && image.size < stride * MIN_SLICES)
        stride -= SLICE_SIZE;
    for (size_t start = 0; start < image.size; start += stride) {
        size_t left = image.size - start;

        bytes_append(&sample, image.data + start, left < SLICE_SIZE ? left : SLICE_SIZE);
    }
    return sample;
}

/* Returns NULL if liblzma has no memory. */
static const struct settings *choose_settings(struct span image)
{
    struct bytes sample = take_sample(image);
    size_t sizes[CANDIDATE_COUNT];
    size_t best = 0;

#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < CANDIDATE_COUNT; i++) {
        struct bytes stream = {0};

        sizes[i] = compress(span_of(sample), &candidates[i], false, &stream) ? stream.size : 0;
        bytes_free(&stream);
    }
    bytes_free(&sample);
    for (size_t i = 1; i < CANDIDATE_COUNT; i++) {
        if (sizes[i] < sizes[best])
            best = i;
    }
    return sizes[best] ? &candidates[best] : NULL;
}

static bool encode(struct span image, struct bytes *stream)
{
    const struct settings *settings = choose_settings(image);

    return (settings && compress(image, settings, true, stream)) ||
           failure("out of memory for the xz encoder");
}

const struct codec xz_codec = {
    .name = "xz",
    .id = CODEC_XZ,
    .encode = encode,
    .decode = xz_decode,
    .workspace_size = XZ_WORKSPACE_SIZE,
};
