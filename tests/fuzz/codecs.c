/* The stub's decoders. The input is a codec's index, the output's size in 16 bits, and a stream. */
#include "host/codec/codec.h"

enum { STREAM_OFFSET = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span input = {data, size};
    uint32_t image_size = span_le16(input, 1);

    for (size_t i = 0; image_size && codecs[i]; i++) {
        struct bytes image = {0};
        uint32_t lead;

        if (i == data[0])
            codec_run_decoder(codecs[i], span_from(input, STREAM_OFFSET), image_size, &image,
                              &lead);
        bytes_free(&image);
    }
    return 0;
}
