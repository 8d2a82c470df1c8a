#include "host/codec/codec.h"

#include <stdlib.h>
#include <string.h>

#define CODEC(name)                                                                                \
    extern const struct codec name##_codec;                                                        \
    extern const uint8_t name##_kit[], name##_kit_end[];
CODEC_LIST
#undef CODEC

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
    return *codec;
}

struct span codec_kit(const struct codec *codec)
{
    for (size_t i = 0; codecs[i]; i++)
        if (codecs[i] == codec)
            return (struct span){kits[i].start, (uintptr_t)kits[i].end - (uintptr_t)kits[i].start};
    return (struct span){0};
}

bool codec_run_decoder(const struct codec *codec, struct span stream, uint32_t image_size,
                       struct bytes *image, uint32_t *lead)
{
    uint8_t *input = allocate(stream.size + DECODE_SLACK, 1);
    uint8_t *workspace = allocate(codec->workspace_size + WORKSPACE_ALIGNMENT, 1);
    struct decode_job job = {
        .in = memcpy(input, stream.data, stream.size),
        .in_size = (uint32_t)stream.size,
        .out = bytes_extend(image, (size_t)image_size + DECODE_SLACK),
        .out_size = image_size,
        .workspace = workspace + (-(uintptr_t)workspace & (WORKSPACE_ALIGNMENT - 1)),
    };

    /* As on a board, where RAM does not start out zeroed. */
    memset(job.workspace, 0xa5, codec->workspace_size);
    checksum_start(&job.checksum, job.in, job.in_size, job.features);
    bool decoded = codec->decode(&job);
    image->size = image_size;
    *lead = job.lead;
    free(workspace);
    free(input);
    return decoded;
}
