/* The dense decoder's outer loops: parts, their batches, and their blocks. */
#include "lib/codec/dense/decoder.h"

/* Returns whether the block is well formed. */
static bool decode_bytes(struct dense_decoder *decoder, struct dense_model *model)
{
    struct dense_cursor *cursor = &model->cursor;
    uint32_t head;

    cursor->head = 0;
    for (uint32_t name = 0; (head = dense_read_bytes(model)) >= DENSE_BYTE_NAME;) {
        uint32_t step = dense_take_word(&model->queues[model->match_map[DENSE_NAME_CONTEXT]]);

        name += head == DENSE_BYTE_NAME ? step : -step;
        cursor->next = dense_put_name(&decoder->speller, name, cursor->next);
        cursor->head = DENSE_AFTER_MATCH;
        if (!cursor->next)
            return false;
    }
    return head != DENSE_BAD_MATCH;
}

/* Likewise. */
static bool decode_tokens(struct dense_decoder *decoder, struct dense_model *model, uint8_t *end)
{
    struct dense_cursor *cursor = &model->cursor;

    if (!dense_reserve_margin(decoder, model, (uint32_t)(end - decoder->next)))
        return false;
    cursor->block_start = cursor->next = decoder->next;
    cursor->end = end;
    /* The loops check only new distances, so this one must not lead out of the part. */
    cursor->distance = decoder->next == decoder->part_start ? 0 : 1U << model->unit;
    bool is_whole = model->unit == DENSE_UNIT_BYTE ? decode_bytes(decoder, model)
                                                   : dense_read_units(model) != DENSE_BAD_MATCH;
    return is_whole && cursor->next == end;
}

static void decode_block(struct dense_decoder *decoder, uint32_t kind, uint32_t size)
{
    struct dense_input *input = &decoder->input;
    const uint8_t *in = (const uint8_t *)input->reader.in;
    uint8_t *end = decoder->next + size;

    dense_account(decoder, DENSE_DESCRIPTIONS, 0);
    if (input->damaged)
        return;
    /* A block never writes over input that is unread, and what has been read is summed first. */
    checksum_cover(&input->job->checksum, in);
    decode_track(input->job, in, end);
    decode_pause(input->job, decoder->next);
    if (kind == DENSE_BLOCK_STORED) {
        dense_copy_stored(input, decoder->next, end);
        dense_account(decoder, DENSE_STORED, size);
    } else if (kind == DENSE_BLOCK_ZEROS) {
        input->damaged = ((uintptr_t)decoder->next | size) % 4 != 0;
        if (!input->damaged)
            dense_fill_zeros((dense_word *)decoder->next, (const dense_word *)end);
        dense_account(decoder, DENSE_DATA, size);
    } else {
        struct dense_model *model = decoder->models[kind - DENSE_BLOCK_MODELLED];

        input->damaged = ((uintptr_t)decoder->next | size) % (1U << model->unit) != 0 ||
                         !decode_tokens(decoder, model, end);
        dense_account(decoder, model->content, size);
    }
    decoder->next = end;
}

static void decode_part(struct dense_decoder *decoder, uint32_t room)
{
    struct dense_input *input = &decoder->input;
    bool is_modelled;
    uint32_t left = dense_begin_part(input, room, &is_modelled);

    decoder->part_start = decoder->next;
    decoder->items_left = DENSE_MOST_ITEMS_PER_BYTE * left;
    if (is_modelled)
        dense_read_models(decoder);
    for (uint32_t in_batch = 0; left && !input->damaged; in_batch--) {
        uint32_t kind = DENSE_BLOCK_STORED;
        uint32_t size = left < DENSE_MAX_BLOCK ? left : DENSE_MAX_BLOCK;

        if (is_modelled && !in_batch) {
            in_batch = 1 + dense_read_about(input, DENSE_TOPIC_COUNT, left - 1);
            dense_account(decoder, DENSE_DESCRIPTIONS, 0);
            dense_read_batch(decoder);
        }
        if (is_modelled)
            kind = dense_begin_block(input, decoder->model_count, left, &size);
        decode_block(decoder, kind, size);
        left -= size;
    }
    input->damaged |= input->reader.state != 0;
}

bool dense_decode(struct decode_job *job)
{
    struct dense_decoder *decoder = job->workspace;
    struct dense_input *input = &decoder->input;
    const uint8_t *end = job->out + job->out_size;

    dense_open(input, job, DENSE_WORKSPACE_SIZE);
    decoder->next = job->out;
#ifndef PIGGY_STUB
    decoder->sizes = (struct dense_sizes){0};
    decoder->counted = input->reader.in;
#endif
    while (decoder->next < end && !input->damaged)
        decode_part(decoder, (uint32_t)(end - decoder->next));
    return dense_was_whole(input);
}
