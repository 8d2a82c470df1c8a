/* The dense decoder's outer loops: parts, and their blocks. */
#include "lib/codec/dense/decoder.h"

uint32_t dense_allowance(struct dense_decoder *decoder)
{
    const uint8_t *in = (const uint8_t *)decoder->block.reader.in;
    const uint8_t *end = decoder->job->in + decoder->job->in_size;

    decoder->damaged |= in > end;
    return decoder->damaged ? 0 : (uint32_t)(end - in + DECODE_SLACK / 2) / DENSE_MAX_ITEM_INPUT;
}

/* Where the next run of items, of a byte or more each, must stop. */
static uint8_t *next_stop(struct dense_decoder *decoder)
{
    struct dense_block *block = &decoder->block;
    uint32_t count = dense_allowance(decoder);

    return count < (uint32_t)(block->end - block->next) ? block->next + count : block->end;
}

/* Reading 16 bits leaves as many waiting as before, so every step is the same. */
static void copy_stored(struct dense_decoder *decoder)
{
    struct dense_block *block = &decoder->block;

    while (block->next < block->end && !decoder->damaged) {
        const uint8_t *stop = next_stop(decoder);
        const dense_half *in = block->reader.in;
        uint32_t shift = 16 - block->reader.count % 16;
        uint32_t bits = block->reader.bits;
        uint8_t *out = block->next;

        while (out < stop) {
            *out++ = (uint8_t)(bits >> 16);
            *out++ = (uint8_t)(bits >> 24);
            bits = bits << 16 | (uint32_t)*in++ << shift;
        }
        block->reader.in = in;
        block->reader.bits = bits;
        block->next = out;
    }
}

static void decode_tokens(struct dense_decoder *decoder)
{
    struct dense_block *block = &decoder->block;
    const struct dense_unit_model *units = block->model->origin;
    const struct dense_byte_model *bytes = block->model->origin;

    block->distance = 1;
    block->trace = 0;
    block->head_table = block->model->unit == DENSE_UNIT_BYTE
                            ? bytes->head_map[0]
                            : units->forms[DENSE_SITE_FORMS].head_map[0];
    for (uint32_t name = 0; block->next < block->end && !decoder->damaged;) {
        uint32_t head = dense_read_tokens(block, next_stop(decoder));

        if (head >= DENSE_BYTE_NAME) {
            uint32_t step = dense_read_number(&block->reader, block->model->origin,
                                              block->model->match_map[DENSE_NAME_CONTEXT]);

            name += head == DENSE_BYTE_NAME ? step : -step;
            block->head_table = bytes->head_map[256];
        }
        if (head == DENSE_BAD_MATCH || (head && !dense_put_name(decoder, name)))
            decoder->damaged = true;
    }
}

static void decode_modelled(struct dense_decoder *decoder)
{
    struct dense_block *block = &decoder->block;
    struct dense_site *site = decoder->sites;

    block->next_site = site;
    decode_tokens(decoder);
    decoder->damaged |= block->next != block->end;
    block->marks = decoder->marks;
    block->marks_passed = 0;
    if (block->model->has_marks)
        dense_list_marks(block, site);
    while (site < block->next_site && !decoder->damaged) {
        uint32_t count = dense_allowance(decoder);
        struct dense_site *stop =
            count < (uint32_t)(block->next_site - site) ? site + count : block->next_site;

        dense_read_operands(block, site, stop);
        site = stop;
    }
}

static void decode_block(struct dense_decoder *decoder, uint32_t kind, uint32_t size)
{
    struct dense_block *block = &decoder->block;
    const uint8_t *in = (const uint8_t *)block->reader.in;
    uint32_t unit = kind == DENSE_BLOCK_ZEROS ? DENSE_UNIT_WORD : DENSE_UNIT_BYTE;

    if (kind >= DENSE_BLOCK_MODELLED) {
        block->model = &decoder->models[kind - DENSE_BLOCK_MODELLED];
        unit = block->model->unit;
    }
    block->next = block->end;
    decoder->damaged |= ((uintptr_t)block->next | size) % (1U << unit) != 0;
    if (decoder->damaged)
        return;
    block->end += size;
    /* A block never writes over its own input, which can so be summed after it is read. */
    checksum_cover(&decoder->job->checksum, in);
    decode_track(decoder->job, in, block->end);
    if (kind == DENSE_BLOCK_STORED)
        copy_stored(decoder);
    else if (kind == DENSE_BLOCK_ZEROS)
        dense_fill_zeros((dense_word *)block->next, (const dense_word *)block->end);
    else
        decode_modelled(decoder);
}

static void decode_part(struct dense_decoder *decoder, uint32_t room)
{
    struct dense_block *block = &decoder->block;
    struct dense_reader *reader = &block->reader;

    if (!dense_allowance(decoder))
        return;
    reader->bits = (uint32_t)*reader->in++ << 16;
    reader->count = 16;
    reader->state = 0;
    uint32_t part_kind = dense_read_raw(reader, 0, DENSE_PART_KIND_BITS);
    uint32_t left = 1 + dense_read_raw(reader, 0, DENSE_PART_SIZE_BITS);
    decoder->damaged |= part_kind > DENSE_PART_MODELLED || left > room;
    block->part_start = block->end;
    if (part_kind == DENSE_PART_MODELLED)
        dense_read_models(decoder);
    while (left && !decoder->damaged) {
        uint32_t kind = DENSE_BLOCK_STORED;
        uint32_t size = left < DENSE_MAX_BLOCK ? left : DENSE_MAX_BLOCK;

        if (part_kind == DENSE_PART_MODELLED) {
            kind = dense_read_about(decoder, DENSE_TOPIC_BLOCK_KIND,
                                    DENSE_BLOCK_MODELLED - 1 + decoder->model_count);
            size -= dense_read_about(decoder, DENSE_TOPIC_BLOCK_SIZE, size - 1);
        }
        decode_block(decoder, kind, size);
        left -= size;
    }
    decoder->damaged |= reader->state != 0;
}

bool dense_decode(struct decode_job *job)
{
    struct dense_decoder *decoder = job->workspace;
    struct dense_block *block = &decoder->block;
    const uint8_t *end = job->out + job->out_size;

    decoder->job = job;
    decoder->damaged = false;
    block->reader.in = (const dense_half *)job->in;
    block->features = job->features;
    block->end = job->out;
    while (block->end < end && !decoder->damaged)
        decode_part(decoder, (uint32_t)(end - block->end));
    return !decoder->damaged && (const uint8_t *)block->reader.in == job->in + job->in_size;
}
