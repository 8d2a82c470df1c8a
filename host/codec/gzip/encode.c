#include <libdeflate.h>

#include "host/codec/codec.h"
#include "host/util/failure.h"
#include "host/util/progress.h"
#include "lib/codec/gzip/gzip.h"

enum { BEST_LEVEL = 12 };

static bool gzip_encode(struct span image, struct bytes *stream)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(BEST_LEVEL);

    if (!compressor)
        return failure("out of memory");

    size_t bound = libdeflate_gzip_compress_bound(compressor, image.size);
    uint8_t *room = bytes_extend(stream, bound);

    stream->size = libdeflate_gzip_compress(compressor, image.data, image.size, room, bound);
    libdeflate_free_compressor(compressor);
    progress_advance(image.size);
    return true;
}

const struct codec gzip_codec = {
    .name = "gzip",
    .id = CODEC_GZIP,
    .encode = gzip_encode,
    .decode = gzip_decode,
    .workspace_size = GZIP_WORKSPACE_SIZE,
    .ends_with_image_size = true,
};
