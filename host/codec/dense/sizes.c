#include "host/codec/dense/sizes.h"

#include <stdlib.h>
#include <string.h>

#include "host/codec/codec.h"
#include "host/codec/dense/encoder.h"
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

uint8_t *dense_label(struct span image, size_t step)
{
    uint8_t *contents = allocate(image.size / step + 1, 1);
    uint8_t *data = memcpy(allocate(image.size + sizeof(uint32_t), 1), image.data, image.size);
    struct part *part = allocate(1, sizeof *part);

    part->data = data;
    part->size = (uint32_t)image.size;
    dense_split(part);
    dense_store_noise(part);
    for (const struct block *block = part->blocks; block < part->blocks + part->block_count;
         block++)
        for (size_t i = (block->position + step - 1) / step;
             i * step < block->position + block->size; i++)
            contents[i] = (uint8_t)(block->region == REGION_STORED ? DENSE_STORED
                                                                   : content_of(block->region));
    free(part->blocks);
    free(part);
    free(data);
    return contents;
}
