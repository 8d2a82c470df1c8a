#include "lib/codec/dense/input.h"

#include <stddef.h>

/* A queue is read in pieces, each just after its input is summed and so brought into the cache. */
enum { PIECE_ITEMS = 512, PIECE_INPUT = 1024 };

static const uint8_t *next_byte(const struct dense_input *input)
{
    return (const uint8_t *)input->reader.in;
}

void dense_open(struct dense_input *input, struct decode_job *job, uint32_t workspace_size)
{
    input->job = job;
    input->damaged = false;
    input->reader.in = (const dense_half *)job->in;
    input->reader.count = 16;
    input->reader.bits = input->reader.state = 0;
    input->workspace_end = (uint8_t *)job->workspace + workspace_size;
}

bool dense_was_whole(const struct dense_input *input)
{
    return !input->damaged && next_byte(input) == input->job->in + input->job->in_size;
}

uint32_t dense_allowance(struct dense_input *input)
{
    const uint8_t *end = input->job->in + input->job->in_size;

    input->damaged |= next_byte(input) > end;
    if (input->damaged)
        return 0;
    return (uint32_t)(end - next_byte(input) + DECODE_SLACK / 2) / DENSE_MAX_ITEM_INPUT;
}

static uint32_t checked(struct dense_input *input, uint32_t number, uint32_t most)
{
    if (number <= most && next_byte(input) <= input->job->in + input->job->in_size)
        return number;
    input->damaged = true;
    return 0;
}

uint32_t dense_read_raw(struct dense_input *input, uint32_t bits, uint32_t most)
{
    return input->damaged ? 0 : checked(input, dense_read_bits(&input->reader, 0, bits), most);
}

uint32_t dense_read_about(struct dense_input *input, uint32_t topic, uint32_t most)
{
    if (input->damaged)
        return 0;
    if (input->topics) {
        const uint32_t *table = dense_table_at(input->topics, 1 + topic);

        return checked(input, dense_read_number(&input->reader, input->topics, table), most);
    }
    uint32_t length = dense_read_raw(input, DENSE_LENGTH_BITS, UINT32_MAX);
    if (!length)
        return 0;
    return checked(input, 1U << (length - 1) | dense_read_raw(input, length - 1, UINT32_MAX), most);
}

void dense_read_queue(struct dense_input *input, const struct dense_recipe *recipe, void *out,
                      uint32_t count)
{
    for (uint32_t piece; count && (piece = dense_allowance(input)); count -= piece) {
        piece = piece < count ? piece : count;
        piece = piece < PIECE_ITEMS ? piece : PIECE_ITEMS;
        if (input->job->checksum.next < next_byte(input) + PIECE_INPUT)
            checksum_cover(&input->job->checksum, next_byte(input) + 2 * PIECE_INPUT);
        decode_pause(input->job, out);
        dense_read_items(&input->reader, recipe, out, piece);
        out = (uint8_t *)out + piece * dense_item_size(recipe->item);
    }
}

uint32_t dense_begin_part(struct dense_input *input, uint32_t room, bool *is_modelled)
{
    struct dense_reader *reader = &input->reader;

    if (dense_allowance(input))
        *reader = (struct dense_reader){(uint32_t)*reader->in << 16, 16, reader->in + 1, 0};
    *is_modelled = dense_read_raw(input, DENSE_PART_KIND_BITS, DENSE_PART_MODELLED);
    return 1 + dense_read_raw(input, DENSE_PART_SIZE_BITS, room - 1);
}

uint32_t dense_begin_block(struct dense_input *input, uint32_t model_count, uint32_t left,
                           uint32_t *size)
{
    uint32_t kind =
        dense_read_about(input, DENSE_TOPIC_BLOCK_KIND, DENSE_BLOCK_MODELLED - 1 + model_count);

    *size = left < DENSE_MAX_BLOCK ? left : DENSE_MAX_BLOCK;
    *size -= dense_read_about(input, DENSE_TOPIC_BLOCK_SIZE, *size - 1);
    return kind;
}

/* Reading 16 bits leaves as many waiting as before, so every step is the same. */
void dense_copy_stored(struct dense_input *input, uint8_t *out, const uint8_t *end)
{
    const dense_half *in = input->reader.in;
    uint32_t shift = 16 - input->reader.count % 16;
    uint32_t bits = input->reader.bits;

    input->damaged |= input->job->in + input->job->in_size - next_byte(input) < end - out;
    if (input->damaged)
        return;
    for (; (uintptr_t)out % 4 == 0 && end - out >= 4; out += 4, in += 2) {
        uint32_t then = bits << 16 | (uint32_t)in[0] << shift;
        uint32_t word = bits >> 16 | (then & 0xffff0000);

        bits = then << 16 | (uint32_t)in[1] << shift;
        *(dense_word *)out = word;
    }
    while (out < end) {
        *out++ = (uint8_t)(bits >> 16);
        *out++ = (uint8_t)(bits >> 24);
        bits = bits << 16 | (uint32_t)*in++ << shift;
    }
    input->reader.in = in;
    input->reader.bits = bits;
}

void *dense_take(struct dense_input *input, uint32_t size, uint32_t alignment)
{
    uint8_t *start = input->free + (-(uintptr_t)input->free & (alignment - 1));

    input->damaged |= size > (uintptr_t)(input->workspace_end - start);
    if (input->damaged)
        return NULL;
    input->free = start + size;
    decode_pause(input->job, input->free);
    return start;
}

void *dense_take_zeroed(struct dense_input *input, uint32_t size)
{
    uint32_t whole = (size + WORKSPACE_ALIGNMENT - 1) & -(uint32_t)WORKSPACE_ALIGNMENT;
    dense_word *start = dense_take(input, whole, WORKSPACE_ALIGNMENT);

    if (start)
        dense_fill_zeros(start, start + whole / 4);
    return start;
}
