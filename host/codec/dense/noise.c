/* Stores plain noise at once: to search it for matches would take longer than all the rest. */
#include <stdlib.h>

#include "host/codec/dense/encoder.h"

enum { SAMPLE_BITS = 20, SAMPLE_SPACING = 64 };

/* Eight bytes, chosen by their content so that a copy of them is chosen too. */
struct sample {
    uint64_t bytes;
    uint32_t block;
};

/* Whether pairs of equal bytes are no more than a fiftieth above chance. */
static bool is_even(const uint8_t *data, uint32_t size)
{
    uint32_t counts[256] = {0};
    uint64_t pairs = 0;

    for (uint32_t i = 0; i < size; i++)
        pairs += counts[data[i]]++;
    return pairs * 512 * 50 < (uint64_t)size * size * 51;
}

static void note_repeats(const struct part *part, uint32_t index, struct sample *samples,
                         bool *has_repeat)
{
    const struct block *block = &part->blocks[index];
    uint64_t bytes = 0;

    for (uint32_t at = block->position; at < block->position + block->size; at++) {
        bytes = bytes << 8 | part->data[at];
        if (hash_of_word((uint32_t)bytes, 16) % SAMPLE_SPACING || bytes >> 56 == 0)
            continue;
        struct sample *sample = &samples[hash_of_word((uint32_t)(bytes >> 32), SAMPLE_BITS)];
        if (sample->bytes == bytes)
            has_repeat[sample->block] = has_repeat[index] = true;
        *sample = (struct sample){bytes, index};
    }
}

void dense_store_noise(struct part *part)
{
    struct sample *samples = allocate(1 << SAMPLE_BITS, sizeof *samples);
    bool *has_repeat = allocate(part->block_count, sizeof *has_repeat);

    for (uint32_t i = 0; i < part->block_count; i++) {
        if (part->blocks[i].region == REGION_NOISE)
            note_repeats(part, i, samples, has_repeat);
    }
    for (struct block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        if (block->region == REGION_NOISE && !has_repeat[block - part->blocks] &&
            is_even(part->data + block->position, block->size))
            block->region = REGION_STORED;
    }
    free(has_repeat);
    free(samples);
}
