/*
 * A dense stream says itself what each block holds. For any other, dense's encoder labels the
 * Image, and the stream's decoder leaves a trail that says how much input each stretch has taken.
 */
#include "host/estimate/sizes.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "host/codec/codec.h"
#include "host/util/failure.h"

/* The stub's xz decoder reports too seldom, and does not read .lzma. */
static bool follow_liblzma(struct span stream, size_t steps, uint32_t *trail)
{
    lzma_stream decoder = LZMA_STREAM_INIT;
    lzma_ret status = lzma_auto_decoder(&decoder, UINT64_MAX, LZMA_CONCATENATED);
    uint8_t out[DECODE_TRAIL_STEP];

    decoder.next_in = stream.data;
    decoder.avail_in = stream.size;
    for (size_t step = 1; step < steps && status == LZMA_OK; step++) {
        decoder.next_out = out;
        decoder.avail_out = sizeof out;
        status = lzma_code(&decoder, LZMA_RUN);
        trail[step] = (uint32_t)decoder.total_in;
    }
    lzma_end(&decoder);
    return status == LZMA_OK;
}

static bool follow_decoder(struct payload payload, size_t image_size, size_t steps, uint32_t *trail)
{
    const struct codec *const *codec = codecs;

    if (strcmp(payload.codec, "xz") == 0 || strcmp(payload.codec, "lzma") == 0)
        return follow_liblzma(payload.stream, steps, trail);
    while (*codec && strcmp((*codec)->name, payload.codec) != 0)
        codec++;
    return *codec && codec_follow_decoder(*codec, payload.stream, (uint32_t)image_size, trail);
}

/* A long token or a stored block passes over steps. They share its input evenly. */
static void fill_gaps(uint32_t *trail, size_t steps)
{
    for (size_t from = 0, to = 1; to <= steps; to++) {
        if (to < steps && trail[to] <= trail[from])
            continue;
        for (size_t step = from + 1; step < to; step++)
            trail[step] = trail[from] + (uint32_t)((uint64_t)(trail[to] - trail[from]) *
                                                   (step - from) / (to - from));
        from = to;
    }
}

static bool measure_by_trail(struct payload payload, struct span image, struct dense_sizes *sizes)
{
    size_t steps = howmany(image.size, DECODE_TRAIL_STEP);
    uint32_t *trail = allocate(steps + 1, sizeof *trail);
    bool is_followed = follow_decoder(payload, image.size, steps, trail);

    if (is_followed) {
        uint8_t *contents = dense_label(image, DECODE_TRAIL_STEP);

        trail[0] = 0;
        trail[steps] = (uint32_t)payload.stream.size;
        fill_gaps(trail, steps);
        for (size_t step = 0; step < steps; step++) {
            sizes->packed[contents[step]] += trail[step + 1] - trail[step];
            sizes->unpacked[contents[step]] +=
                (uint32_t)span_slice(image, step * DECODE_TRAIL_STEP, DECODE_TRAIL_STEP).size;
        }
        free(contents);
    }
    free(trail);
    return is_followed;
}

bool sizes_measure(const struct found_kernel *found, struct dense_sizes *sizes)
{
    struct payload payload = found->payload;
    struct span image = found->kernel.image;
    uint32_t codec = found->piggy ? format_descriptor(found->piggy)->codec : 0;

    *sizes = (struct dense_sizes){0};
    if (!payload.codec)
        return failure("--sizes needs a compressed kernel; pack this one first");
    if (codec == CODEC_DENSE ? dense_measure(payload.stream, (uint32_t)image.size, sizes)
                             : codec != CODEC_DENSE_V1 && measure_by_trail(payload, image, sizes))
        return true;
    return failure("--sizes cannot follow this %s stream; repack the kernel first", payload.codec);
}
