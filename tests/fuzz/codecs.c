/* The decoders. The input is a codec's number, the output's size in 16 bits, and a stream. */
#include "host/codec/codec.h"

enum { STREAM_OFFSET = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    uint32_t image_size = span_le16(input, 1);
    const struct codec *codec = image_size ? codec_by_id(data[0]) : NULL;
    struct bytes image = {0};
    uint32_t lead;

    if (codec)
        codec_run_decoder(codec, span_from(input, STREAM_OFFSET), image_size, &image, &lead);
    bytes_free(&image);
    return 0;
}
