/* Divides a parse into blocks: starts from small ones, and joins neighbours while that pays. */
#include <string.h>

#include "host/codec/gzip/huffman.h"
#include "host/codec/gzip/prices.h"
#include "host/codec/gzip/slice.h"

/* A header takes about this much, and this much more for each symbol in use. */
enum { HEADER_SIZE = 250 * BIT, HEADER_SIZE_PER_SYMBOL = 7 * BIT / 2 };

static inline void count_token(const struct slice *slice, uint32_t position, uint32_t *counts,
                               uint32_t change)
{
    token here = slice->tokens[position];
    uint32_t length = token_length(here);

    counts[here == LITERAL ? slice->data[position] : length_symbol(length)] += change;
    counts[FIRST_DISTANCE + token_distance_symbol(here)] += here == LITERAL ? 0 : change;
}

/* Moves each start up to the next token, and drops blocks that this leaves empty. */
void gzip_count_symbols(struct slice *slice)
{
    struct block *block = slice->blocks;
    uint32_t position = 0;

    for (uint32_t i = 1; i <= slice->block_count; i++) {
        uint32_t end = slice->blocks[i].start;

        if (position >= end)
            continue;
        *block = (struct block){.start = position};
        for (; position < end; position += token_length(slice->tokens[position]))
            count_token(slice, position, block->histogram.counts, 1);
        block++->histogram.counts[DEFLATE_END_OF_BLOCK] = 1;
    }
    block->start = slice->size;
    slice->block_count = (uint32_t)(block - slice->blocks);
}

/* The entropy of a + b, and the header's share for its symbols. */
static uint32_t code_size(const uint32_t *a, const uint32_t *b, uint32_t symbols)
{
    uint64_t sum = 0;
    uint32_t total = 0, used = 0;

    for (uint32_t symbol = 0; symbol < symbols; symbol++) {
        uint32_t count = a[symbol] + b[symbol];

        total += count;
        used += count > 0;
        sum += (uint64_t)count * gzip_log2(count + !count);
    }
    sum = (uint64_t)total * gzip_log2(total + !total) - sum;
    return (uint32_t)(sum / ((1 << LOG_BITS) / BIT)) + used * HEADER_SIZE_PER_SYMBOL;
}

/* Without extra bits, which no split changes. */
static int32_t joint_size(const struct histogram *a, const struct histogram *b)
{
    return (int32_t)(code_size(a->counts, b->counts, DEFLATE_TOKEN_SYMBOLS) +
                     code_size(a->counts + FIRST_DISTANCE, b->counts + FIRST_DISTANCE,
                               DEFLATE_DISTANCE_SYMBOLS));
}

/* A block that has not been joined to the one before it. */
struct candidate {
    struct block *block;
    int32_t size;
    int32_t loss; /* in size, if joined with the next */
};

static void weigh_join(struct candidate *first)
{
    first->loss = joint_size(&first[0].block->histogram, &first[1].block->histogram) -
                  first[0].size - first[1].size;
}

static void join_blocks(struct slice *slice)
{
    static const struct histogram nothing;
    int32_t block_price = (int32_t)(HEADER_SIZE + BLOCK_CYCLES * BIT / slice->cycles_per_bit);
    struct candidate list[MAX_BLOCKS];
    uint32_t count = slice->block_count;

    for (uint32_t i = 0; i < count; i++) {
        list[i].block = &slice->blocks[i];
        list[i].size = joint_size(&slice->blocks[i].histogram, &nothing);
        if (i > 0)
            weigh_join(&list[i - 1]);
    }
    while (count > 1) {
        struct candidate *best = list, *last = list + count - 1;

        for (struct candidate *other = list; other < last; other++)
            best = other->loss < best->loss ? other : best;
        if (best->loss > block_price)
            break;
        for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++)
            best->block->histogram.counts[symbol] += best[1].block->histogram.counts[symbol];
        best->block->histogram.counts[DEFLATE_END_OF_BLOCK] = 1;
        best->size += best[1].size + best->loss;
        memmove(best + 1, best + 2, (size_t)(last - best - 1) * sizeof *best);
        count--;
        if (best > list)
            weigh_join(best - 1);
        if (best + 1 < last)
            weigh_join(best);
    }
    for (uint32_t i = 0; i < count; i++)
        slice->blocks[i] = *list[i].block;
    slice->blocks[count].start = slice->size;
    slice->block_count = count;
}

/* Moves the border between two blocks to where their present codes would serve best. */
static void move_border(const struct slice *slice, struct block *left, struct block *right)
{
    uint32_t before[SYMBOLS], after[SYMBOLS];
    uint32_t border = right->start;
    int32_t losses[SYMBOLS]; /* by being in the left block */
    int32_t loss = 0, least = INT32_MAX;

    gzip_ideal_prices(&left->histogram, before);
    gzip_ideal_prices(&right->histogram, after);
    for (uint32_t symbol = 0; symbol < SYMBOLS; symbol++)
        losses[symbol] = (int32_t)before[symbol] - (int32_t)after[symbol];
    for (uint32_t position = left->start;;) {
        token here = slice->tokens[position];
        uint32_t length = token_length(here);

        loss += here == LITERAL ? losses[slice->data[position]]
                                : losses[length_symbol(length)] +
                                      losses[FIRST_DISTANCE + token_distance_symbol(here)];
        position += length;
        if (position >= right[1].start)
            break;
        if (loss < least) {
            least = loss;
            border = position;
        }
    }

    struct block *from = border < right->start ? left : right, *to = from == left ? right : left;
    uint32_t end = from == left ? right->start : border;

    for (uint32_t position = from == left ? border : right->start; position < end;
         position += token_length(slice->tokens[position])) {
        count_token(slice, position, from->histogram.counts, -1U);
        count_token(slice, position, to->histogram.counts, 1);
    }
    right->start = border;
}

void gzip_split(struct slice *slice)
{
    slice->block_count = (slice->size + SEGMENT_SIZE - 1) / SEGMENT_SIZE;
    for (uint32_t i = 0; i < slice->block_count; i++)
        slice->blocks[i].start = i * SEGMENT_SIZE;
    slice->blocks[slice->block_count].start = slice->size;
    gzip_count_symbols(slice);
    join_blocks(slice);
}

void gzip_move_borders(struct slice *slice)
{
    for (uint32_t i = 1; i < slice->block_count; i++)
        move_border(slice, &slice->blocks[i - 1], &slice->blocks[i]);
    join_blocks(slice);
}
