/* Encodes slices of the Image in parallel, and writes the gzip member around them. */
#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>

#include "host/codec/codec.h"
#include "host/codec/gzip/slice.h"
#include "host/util/progress.h"
#include "lib/codec/gzip/gzip.h"

/*
 * ARM code packs 3.6% smaller than with gzip -9, and can spare a little of that for speed. Thumb-2
 * code packs 2.2% smaller, and runs only on cores that suffer less from a miss.
 */
enum { ARM_CYCLES_PER_BIT = 20, OTHER_CYCLES_PER_BIT = 128 };

/* Most ARM instructions have the condition "always", 0xe, in their top four bits. */
static bool is_arm_code(const struct slice *slice)
{
    uint32_t words = slice->size / 4, unconditional = 0;

    for (uint32_t i = 0; i < words; i++)
        unconditional += slice->data[4 * i + 3] >> 4 == 0xe;
    return unconditional > words / 4;
}

static void encode_slice(struct span image, size_t start, struct bytes *stream)
{
    struct slice *slice = allocate(1, sizeof *slice);

    slice->data = image.data + start;
    slice->size = (uint32_t)span_slice(image, start, SLICE_SIZE).size;
    slice->history = start ? DEFLATE_WINDOW_SIZE : 0;
    slice->cycles_per_bit = is_arm_code(slice) ? ARM_CYCLES_PER_BIT : OTHER_CYCLES_PER_BIT;
    slice->match_counts = allocate(slice->size, sizeof *slice->match_counts);
    slice->tokens = allocate(slice->size, sizeof *slice->tokens);

    gzip_find_matches(slice);
    /* Each parse takes its prices from the symbols of the one before. */
    gzip_parse_lazily(slice);
    gzip_split(slice);
    gzip_parse(slice, false);
    gzip_split(slice);
    gzip_move_borders(slice);
    gzip_parse(slice, false);
    gzip_count_symbols(slice);
    gzip_parse(slice, true);
    gzip_count_symbols(slice);
    gzip_write(slice, start + slice->size == image.size, stream);
    progress_advance(slice->size);

    bytes_free(&slice->matches);
    free(slice->match_counts);
    free(slice->tokens);
    free(slice);
}

static bool gzip_encode(struct span image, struct bytes *stream)
{
    /* Deflate, with no name and no time, at its slowest, on an unknown system. */
    static const uint8_t header[GZIP_HEADER_SIZE] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 2, 0xff};
    uint32_t trailer[] = {htole32(libdeflate_crc32(0, image.data, image.size)),
                          htole32((uint32_t)image.size)};
    size_t count = (image.size + SLICE_SIZE - 1) / SLICE_SIZE;
    struct bytes *parts = allocate(count, sizeof *parts);

#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        encode_slice(image, i * SLICE_SIZE, &parts[i]);
    bytes_append(stream, header, sizeof header);
    for (size_t i = 0; i < count; i++) {
        bytes_append(stream, parts[i].data, parts[i].size);
        bytes_free(&parts[i]);
    }
    bytes_append(stream, trailer, sizeof trailer);
    free(parts);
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
