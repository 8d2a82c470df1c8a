#include <stdlib.h>
#include <string.h>

#include "host/codec/codec.h"
#include "host/codec/dense/encoder.h"
#include "host/util/progress.h"
#include "lib/codec/dense/dense.h"

enum { PASSES = 5, MAX_THRIFT = 7 };

static void prepare(struct part *part)
{
    dense_split(part);
    dense_store_noise(part);
    dense_find_names(part);
#pragma omp parallel for schedule(dynamic)
    for (uint32_t set = 0; set < UNIT_SETS; set++) {
        dense_list_units(part, set);
        for (enum region region = set; region < REGION_MODELS && unit_set_of(region) == set;
             region++) {
            struct model *model = &part->models[region];

            model->region = region;
            model->tuning = part->tuning;
            model->units = &part->units[set];
            dense_choose_forms(part, model);
            dense_guess_prices(model);
        }
    }
#pragma omp parallel for schedule(dynamic)
    for (uint32_t set = 0; set <= UNIT_SETS; set++) {
        if (set < UNIT_SETS)
            dense_find_matches(&part->units[set]);
        else
            dense_find_landmarks(part);
    }
}

/* No other block's symbols depend on a block of bytes. */
static void store_if_cheaper(struct block *block)
{
    if (unit_of_region(block->region) == DENSE_UNIT_BYTE && block->price >= block->size * 8 * BIT)
        block->region = REGION_STORED;
}

static void improve(struct part *part, uint32_t pass)
{
#pragma omp parallel for schedule(dynamic)
    for (uint32_t i = 0; i < part->block_count; i++) {
        struct block *block = &part->blocks[i];

        if (block->region >= REGION_MODELS)
            continue;
        dense_parse(&part->models[block->region], block);
        if (pass > 0)
            store_if_cheaper(block);
    }
#pragma omp parallel for schedule(dynamic)
    for (uint32_t region = 0; region < REGION_MODELS; region++) {
        struct model *model = &part->models[region];

        if (pass == 0)
            dense_emit(part, model); /* to learn which values are wanted */
        dense_choose_popular(part, model);
        dense_emit(part, model);
        dense_fit_tables(part, model);
    }
}

static void release(struct part *part)
{
    for (uint32_t i = 0; i < part->block_count; i++) {
        free(part->blocks[i].tokens.items);
        free(part->blocks[i].symbols.items);
        free(part->blocks[i].names.items);
    }
    for (uint32_t set = 0; set < UNIT_SETS; set++)
        dense_free_units(&part->units[set]);
    for (struct model *model = part->models; model < part->models + REGION_MODELS; model++) {
        for (uint32_t i = 0; i < DENSE_MAX_TABLES; i++)
            free(model->tallies[i].items);
        for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++) {
            free(model->popular[kind].items);
            free(model->wanted[kind].items);
        }
        free(model->prices);
    }
    free(part->landmarks.list.values);
    free(part->blocks);
    free(part);
}

static void encode_part(struct span image, bool smallest, struct bytes *stream)
{
    uint8_t *data = memcpy(allocate(image.size + DENSE_MAX_NAME, 1), image.data, image.size);
    struct part *part = allocate(1, sizeof *part);
    size_t step = image.size / (PASSES + 2);
    size_t start = stream->size;

    part->data = data;
    part->size = (uint32_t)image.size;
    part->smallest = smallest;
    prepare(part);
    for (uint32_t pass = 0; pass < PASSES; pass++) {
        progress_advance(step);
        improve(part, pass);
    }
    while (!dense_write(part, stream) && ++part->thrift <= MAX_THRIFT)
        improve(part, PASSES);
    if (stream->size == start || stream->size - start > image.size) {
        stream->size = start;
        dense_write_stored(image, stream);
    }
    progress_advance(image.size - PASSES * step);
    release(part);
    free(data);
}

static bool encode_parts(struct span image, bool smallest, struct bytes *stream)
{
    for (size_t start = 0; start < image.size; start += MAX_PART_SIZE)
        encode_part(span_slice(image, start, MAX_PART_SIZE), smallest, stream);
    return true;
}

static bool encode(struct span image, struct bytes *stream)
{
    return encode_parts(image, false, stream);
}

static bool encode_smallest(struct span image, struct bytes *stream)
{
    return encode_parts(image, true, stream);
}

const struct codec dense_codec = {
    .name = "dense",
    .id = CODEC_DENSE,
    .encode = encode,
    .encode_smallest = encode_smallest,
    .decode = dense_decode,
    .workspace_size = DENSE_WORKSPACE_SIZE,
};
