#include "host/codec/codec.h"

#include <stdlib.h>
#include <string.h>

#define CODEC(name)                                                                                \
    extern const struct codec name##_codec;                                                        \
    extern const uint8_t name##_kit[], name##_kit_end[];
CODEC_LIST
#undef CODEC

extern const struct codec dense_v1_codec;

#define CODEC(name) &name##_codec,
const struct codec *const codecs[] = {CODEC_LIST NULL};
#undef CODEC

#define CODEC(name) {name##_kit, name##_kit_end},
static const struct {
    const uint8_t *start, *end;
} kits[] = {CODEC_LIST};
#undef CODEC

const struct codec *codec_by_id(uint32_t id)
{
    const struct codec *const *codec = codecs;

    while (*codec && (*codec)->id != id)
        codec++;
    return id == CODEC_DENSE_V1 ? &dense_v1_codec : *codec;
}

bool variant_encode(struct variant variant, struct span image, struct bytes *stream)
{
    return (variant.is_smallest ? variant.codec->encode_smallest : variant.codec->encode)(image,
                                                                                          stream);
}

void variant_describe(struct variant variant, struct bytes *text)
{
    bytes_print(text, "%s%s", variant.codec->name, variant.is_smallest ? " --smallest" : "");
}

struct span codec_kit(const struct codec *codec)
{
    for (size_t i = 0; codecs[i]; i++)
        if (codecs[i] == codec)
            return (struct span){kits[i].start, (uintptr_t)kits[i].end - (uintptr_t)kits[i].start};
    return (struct span){0};
}

void *codec_open_workspace(const struct codec *codec, struct bytes *owner)
{
    uint8_t *start = bytes_reserve(owner, codec->workspace_size + WORKSPACE_ALIGNMENT);

    /* As on a board, where RAM does not start out zeroed. */
    return memset(start + (-(uintptr_t)start & (WORKSPACE_ALIGNMENT - 1)), 0xa5,
                  codec->workspace_size);
}

/* Adds the input and the output to a job that has the rest. */
static bool run_job(struct decode_job *job, const struct codec *codec, struct span stream,
                    struct bytes *image)
{
    uint8_t *input = allocate(stream.size + DECODE_SLACK, 1);

    job->in = memcpy(input, stream.data, stream.size);
    job->in_size = (uint32_t)stream.size;
    job->out = bytes_extend(image, (size_t)job->out_size + DECODE_SLACK);
    checksum_start(&job->checksum, job->in, job->in_size, job->features);

    bool decoded = codec->decode(job);
    image->size = job->out_size;
    free(input);
    return decoded;
}

bool codec_run_decoder_in(void *workspace, const struct codec *codec, struct span stream,
                          uint32_t image_size, struct bytes *image, uint32_t *lead)
{
    struct decode_job job = {.out_size = image_size, .workspace = workspace};
    bool decoded = run_job(&job, codec, stream, image);

    *lead = job.lead;
    return decoded;
}

bool codec_follow_decoder(const struct codec *codec, struct span stream, uint32_t image_size,
                          uint32_t *trail)
{
    struct bytes workspace = {0}, image = {0};
    struct decode_job job = {.out_size = image_size,
                             .workspace = codec_open_workspace(codec, &workspace)};

    job.trail = trail;

    bool decoded = run_job(&job, codec, stream, &image);
    bytes_free(&image);
    bytes_free(&workspace);
    return decoded;
}

bool codec_run_decoder(const struct codec *codec, struct span stream, uint32_t image_size,
                       struct bytes *image, uint32_t *lead)
{
    struct bytes workspace = {0};
    bool decoded = codec_run_decoder_in(codec_open_workspace(codec, &workspace), codec, stream,
                                        image_size, image, lead);

    bytes_free(&workspace);
    return decoded;
}
