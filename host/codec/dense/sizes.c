#include "host/codec/dense/sizes.h"

#include "host/codec/codec.h"
#include "lib/codec/dense/decoder.h"

const char *dense_content_name(enum dense_content content)
{
    static const char *const names[DENSE_CONTENTS] = {"code", "data", "strings", "stored",
                                                      "descriptions"};

    return names[content];
}

bool dense_measure(struct span stream, uint32_t image_size, struct dense_sizes *sizes)
{
    const struct codec *codec = codec_by_id(CODEC_DENSE);
    struct bytes workspace = {0};
    struct bytes image = {0};
    struct dense_decoder *decoder = codec_open_workspace(codec, &workspace);
    uint32_t lead;
    bool decoded = codec_run_decoder_in(decoder, codec, stream, image_size, &image, &lead);

    *sizes = decoder->sizes;
    bytes_free(&image);
    bytes_free(&workspace);
    return decoded;
}
