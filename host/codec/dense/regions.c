/*
 * Splits a part into blocks. Rules of thumb label the plain cases; byte statistics learnt from
 * those labels then place the boundaries.
 */
#include <stdlib.h>
#include <string.h>

#include "host/codec/dense/encoder.h"
#include "host/codec/dense/logarithm.h"

enum { WINDOW = 64, SAMPLE = 16 * WINDOW, MIN_ZERO_WINDOWS = 8, ROUNDS = 3, SWITCH_BITS = 200 };
enum { NEAR = 4096, NEAR_BITS = 13 };
/* A region with less than this share of the part does not pay for a model: its bytes cost so much.
 */
enum { RARE_SHARE = 512, RARE_BITS = 24 };

/* The price of a byte in each region, by its place in a word. */
typedef uint16_t byte_prices[4][256][REGIONS];

/* The top bytes of Thumb's MOV, its wide loads and stores, and of calls ahead and back. */
static bool is_common_in_thumb(uint8_t byte)
{
    return byte == 0x46 || byte == 0xf8 || byte == 0xf0 || byte == 0xf7;
}

/* Whether the top byte of a word is 0, or that of one of the three words before it. */
static bool is_in_column(const uint8_t *top)
{
    return !*top || *top == top[-4] || *top == top[-8] || *top == top[-12];
}

static bool is_more_than(uint32_t percent, uint32_t count, uint32_t total)
{
    return count * 100 > percent * total;
}

static enum region guess_region(const uint8_t *data, uint32_t size)
{
    enum { ALWAYS = 0xe }; /* the condition of most ARM instructions */
    /* The least percentages, of words, halfwords or bytes. */
    enum { ARM_ALWAYS = 50, THUMB_COMMON = 14, WORDS_IN_COLUMNS = 67 };
    enum { TEXT_PRINTABLE = 75, TEXT_PRINTABLE_OR_ZERO = 94, MOST_ZEROS_IN_ARM = 33 };
    /* One pair of random bytes in 256 is equal. Noise may have a quarter more. */
    enum { PAIRS_PER_COLLISION = 200 };
    uint32_t counts[256] = {0};
    uint32_t printable = 0;
    uint32_t always = 0;
    uint32_t thumb = 0;
    uint32_t columns = 0;
    uint32_t collisions = 0;

    for (uint32_t i = 0; i < size; i++) {
        uint8_t byte = data[i];

        collisions += counts[byte]++;
        printable += byte >= ' ' && byte <= '~';
        thumb += i % 2 == 1 && is_common_in_thumb(byte);
        always += i % 4 == 3 && byte >> 4 == ALWAYS;
        columns += i % 4 == 3 && i > 12 && is_in_column(data + i);
    }
    if (is_more_than(ARM_ALWAYS, always, size / 4) &&
        !is_more_than(MOST_ZEROS_IN_ARM, counts[0], size))
        return REGION_ARM;
    if (is_more_than(TEXT_PRINTABLE, printable, size) &&
        is_more_than(TEXT_PRINTABLE_OR_ZERO, printable + counts[0], size))
        return REGION_TEXT;
    if (is_more_than(WORDS_IN_COLUMNS, columns, size / 4))
        return REGION_WORDS;
    if (is_more_than(THUMB_COMMON, thumb, size / 2))
        return REGION_THUMB;
    return collisions < size * size / 2 / PAIRS_PER_COLLISION ? REGION_NOISE : REGION_BYTES;
}

static void label_zeros(const struct part *part, uint8_t *labels, uint32_t windows)
{
    static const uint8_t zeros[WINDOW];
    uint32_t run = 0;

    for (uint32_t i = 0; i <= windows; i++) {
        if (i < windows && !memcmp(part->data + (size_t)i * WINDOW, zeros, WINDOW)) {
            run++;
            continue;
        }
        if (run >= MIN_ZERO_WINDOWS)
            memset(labels + i - run, REGION_ZEROS, run);
        run = 0;
    }
}

static void learn_prices(const struct part *part, const uint8_t *labels, uint32_t windows,
                         byte_prices prices)
{
    uint32_t(*counts)[4][256] = allocate(REGIONS, sizeof *counts);
    uint32_t totals[REGIONS] = {0};

    for (uint32_t i = 0; i < windows * WINDOW; i++) {
        counts[labels[i / WINDOW]][i % 4][part->data[i]]++;
        totals[labels[i / WINDOW]]++;
    }
    for (enum region region = 0; region < REGION_MODELS; region++) {
        bool too_rare = totals[region] < windows * WINDOW / RARE_SHARE;

        for (uint32_t i = 0; i < 4 * 256; i++) {
            uint32_t count = counts[region][i / 256][i % 256];
            double bits =
                too_rare ? RARE_BITS : log2_of((totals[region] / 4.0 + 128) / (count + 0.5));

            prices[i / 256][i % 256][region] = (uint16_t)(bits * BIT);
        }
    }
    free(counts);
}

/* A word close to one of the two before it is cheap among words, whatever its bytes. */
static uint16_t price_as_words(const uint8_t *window, byte_prices prices)
{
    uint32_t total = 0;

    for (const uint8_t *at = window; at < window + WINDOW; at += 4) {
        uint32_t word = dense_load(DENSE_UNIT_WORD, at);
        uint32_t price = 0;

        for (uint32_t i = 0; i < 4; i++)
            price += prices[i][at[i]][REGION_WORDS];
        for (const uint8_t *before = at; before > window && at - before < 8;) {
            uint32_t step = word - dense_load(DENSE_UNIT_WORD, before -= 4);

            if (step && magnitude(step) < NEAR)
                price = smaller(price, NEAR_BITS * BIT);
        }
        total += price;
    }
    /* Fields have less context than bytes do. */
    return (uint16_t)smaller(total + total / 10, UINT16_MAX);
}

/* The cheapest labelling, by Viterbi's algorithm. */
static void relabel(const struct part *part, uint8_t *labels, uint32_t windows, byte_prices prices)
{
    const uint32_t switch_price = SWITCH_BITS * BIT;
    uint8_t(*came_from)[REGION_MODELS] = allocate(windows, sizeof *came_from);
    uint32_t excess[REGION_MODELS] = {0};
    enum region best = 0;

    for (uint32_t i = 0; i < windows; i++) {
        uint16_t price[REGIONS] = {0};

        for (uint32_t j = 0; j < WINDOW && labels[i] != REGION_ZEROS; j++) {
            for (enum region region = 0; region < REGIONS; region++)
                price[region] += prices[j % 4][part->data[i * WINDOW + j]][region];
        }
        if (labels[i] != REGION_ZEROS)
            price[REGION_WORDS] = price_as_words(part->data + i * WINDOW, prices);
        uint32_t least = excess[best];
        for (enum region region = 0; region < REGION_MODELS; region++) {
            bool stays = excess[region] - least < switch_price;

            came_from[i][region] = (uint8_t)(stays ? region : best);
            excess[region] = (stays ? excess[region] - least : switch_price) + price[region];
        }
        for (enum region region = 0; region < REGION_MODELS; region++)
            best = excess[region] < excess[best] ? region : best;
    }
    for (uint32_t i = windows; i-- > 0; best = came_from[i][best]) {
        if (labels[i] != REGION_ZEROS)
            labels[i] = (uint8_t)best;
    }
    free(came_from);
}

static void add_blocks(const struct part *part, struct blocks *blocks, enum region region,
                       uint32_t position, uint32_t end)
{
    enum dense_unit unit = unit_of_region(region);

    while (position < end) {
        uint32_t limit = smaller(end - position, DENSE_MAX_BLOCK);
        uint32_t size = 0;

        while (size < limit) {
            uint32_t next = dense_unit_size(unit, dense_load(unit, part->data + position + size));

            if (size + next > limit)
                break;
            size += next;
        }
        if (!size) {
            region = REGION_STORED;
            size = limit;
        }
        blocks_add(blocks, (struct block){.region = region, .position = position, .size = size});
        position += size;
    }
}

void dense_split(struct part *part)
{
    uint32_t windows = part->size / WINDOW;
    uint8_t *labels = allocate(windows + SAMPLE / WINDOW, 1);
    byte_prices prices = {0};
    struct blocks blocks = {0};

    for (uint32_t at = 0; at < part->size; at += SAMPLE) {
        uint32_t size = smaller(part->size - at, SAMPLE);

        memset(labels + at / WINDOW, (int)guess_region(part->data + at, size), SAMPLE / WINDOW);
    }
    label_zeros(part, labels, windows);
    for (int round = 0; round < ROUNDS; round++) {
        learn_prices(part, labels, windows, prices);
        relabel(part, labels, windows, prices);
    }
    uint32_t thumb_bytes = 0;
    for (uint32_t i = 0; i < windows; i++)
        thumb_bytes += labels[i] == REGION_THUMB ? WINDOW : 0;
    part->tuning = dense_tuning(thumb_bytes, part->smallest);
    for (uint32_t first = 0, end = 1; first < windows; end++) {
        if (end == windows || labels[end] != labels[first]) {
            add_blocks(part, &blocks, labels[first], first * WINDOW, end * WINDOW);
            first = end;
        }
    }
    add_blocks(part, &blocks, REGION_STORED, windows * WINDOW, part->size);
    part->blocks = blocks.items;
    part->block_count = blocks.count;
    free(labels);
}
