/* A shortest path over the positions where a sequence can end. */
#include "host/codec/lz4/parse.h"

#include <stdlib.h>
#include <string.h>

#include "host/codec/common_length.h"
#include "host/codec/lz4/matches.h"

/* In cycles of the NEON loop. A byte is dear, so that speed mostly breaks ties in size. */
enum {
    BYTE_PRICE = 128,
    SEQUENCE_PRICE = 20,
    DETOUR_PRICE = 24, /* leaving the branch-free path: a mispredicted branch, and wider copies */
    LOOP_PRICE = 16,
    OVERLAP_PRICE = 64, /* of a match with its own output, which is then copied bit by bit */
    CACHE_MISS_PRICE = 14,
    FRESH_SOURCE_PRICE = 16, /* a load that spans several stores waits until they are done */
};

enum {
    FEW_LITERALS = LZ4_EXTENDED - 1, /* the most that take no detour */
    ONE_STEP = 32,                   /* the longest copy that takes no loop */
    /* The format: a block ends with 5 literals, and no match starts in its last 11 bytes. */
    LAST_LITERALS = 5,
    LAST_MATCH_DISTANCE = 12,
    /* A match this long is taken without looking for others that start inside it. */
    SURE_LENGTH = 2 * SORTED_LENGTH,
    MAX_OPEN_RUNS = 8,
};

#define UNREACHED UINT64_MAX

/* Literals that begin where a match ends. */
struct run {
    uint32_t start;
    uint32_t price; /* of the path to `start` */
};

/* Positions count from `start`. */
struct parser {
    struct match_finder finder;
    uint32_t start;
    uint32_t size;
    /* The best match that ends at each position: price << 32 | length << 16 | offset. */
    uint64_t *arrivals;
    uint32_t *run_starts; /* of the best literals that end at each position */
    struct run runs[MAX_OPEN_RUNS];
    size_t run_count;
};

static uint32_t min(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t length_bytes(uint32_t length)
{
    return (length + LZ4_MORE_LENGTH - LZ4_EXTENDED) / LZ4_MORE_LENGTH;
}

static uint32_t copy_price(uint32_t length, uint32_t without_detour)
{
    return (length > without_detour ? DETOUR_PRICE : 0U) + (length > ONE_STEP ? LOOP_PRICE : 0U);
}

static uint32_t literals_price(uint32_t length)
{
    return (length + length_bytes(length)) * BYTE_PRICE + copy_price(length, FEW_LITERALS);
}

/* With the token and the offset's two bytes. */
static uint32_t length_price(uint32_t length)
{
    return (3 + length_bytes(length - LZ4_MIN_MATCH)) * BYTE_PRICE + SEQUENCE_PRICE +
           copy_price(length, LZ4_SHORT_MATCH);
}

/* Output shares the L1 cache with input and with earlier matches: about half of it is left. */
static uint32_t offset_price(uint32_t offset)
{
    return offset < FRESH_OUTPUT ? FRESH_SOURCE_PRICE : min(offset / 1024, CACHE_MISS_PRICE);
}

/* The most that `gap` more literals can add to the price of a run. */
static uint32_t worst_gap_price(uint32_t gap)
{
    return (gap + gap / LZ4_MORE_LENGTH + 1) * BYTE_PRICE + DETOUR_PRICE + LOOP_PRICE;
}

/* Keeps the runs that may yet be the cheapest: each is dearer than those before, but shorter. */
static void open_run(struct parser *parser, struct run run)
{
    const struct run *runs = parser->runs;
    size_t count = parser->run_count;

    if (count > 0 && run.price >= runs[0].price + worst_gap_price(run.start - runs[0].start))
        return;
    while (count > 0 &&
           run.price <= runs[count - 1].price + (run.start - runs[count - 1].start) * BYTE_PRICE)
        count--;
    count -= count == MAX_OPEN_RUNS;
    parser->runs[count] = run;
    parser->run_count = count + 1;
}

/* Returns the price of the best path on which a match may start at `at`. */
static uint32_t close_run(struct parser *parser, uint32_t at)
{
    uint64_t best = UNREACHED;

    for (size_t i = 0; i < parser->run_count; i++) {
        struct run run = parser->runs[i];
        uint64_t path = (uint64_t)(run.price + literals_price(at - run.start)) << 32 | run.start;

        best = path < best ? path : best;
    }
    parser->run_starts[at] = (uint32_t)best;
    return (uint32_t)(best >> 32);
}

static void offer_matches(struct parser *parser, uint32_t at, const struct match *matches,
                          size_t count, uint32_t room)
{
    uint64_t *arrivals = parser->arrivals + at;
    uint32_t path_price = close_run(parser, at);
    uint32_t length = LZ4_MIN_MATCH;

    for (size_t i = 0; i < count; i++) {
        uint32_t offset = matches[i].offset;
        uint32_t longest = min(matches[i].length, room);
        uint32_t price = path_price + offset_price(offset);

        /* Past the fresh output, a match is cheaper at any length. */
        if (i > 0 && matches[i - 1].offset < FRESH_OUTPUT && offset >= FRESH_OUTPUT)
            length = LZ4_MIN_MATCH;
        for (; length <= longest; length++) {
            /* The next match can as well take over at the end, unless it would be too short. */
            if (length > ONE_STEP && length + LZ4_MIN_MATCH <= longest)
                length = longest - LZ4_MIN_MATCH + 1;

            uint32_t total = price + length_price(length) + (length > offset ? OVERLAP_PRICE : 0U);
            uint64_t path = (uint64_t)total << 32 | length << 16 | offset;

            arrivals[length] = path < arrivals[length] ? path : arrivals[length];
        }
    }
}

static bool may_start_match(const struct parser *parser, uint32_t position)
{
    return position + LAST_MATCH_DISTANCE <= parser->finder.block.size;
}

/* Takes positions in the block. */
static void only_remember(struct parser *parser, uint32_t from, uint32_t to)
{
    struct match unused[MAX_MATCHES];

    for (; from < to && may_start_match(parser, from); from++)
        matches_find(&parser->finder, from, unused);
}

/* Offers what starts at `at`, and returns the distance to the next position worth a search. */
static uint32_t search(struct parser *parser, uint32_t at)
{
    struct span block = parser->finder.block;
    uint32_t position = parser->start + at;
    struct match matches[MAX_MATCHES];
    size_t count = matches_find(&parser->finder, position, matches);

    if (count == 0)
        return 1;

    const uint8_t *here = block.data + position;
    struct match *best = &matches[count - 1];
    uint32_t room = min(min(parser->size - at, PARSE_MAX_MATCH),
                        (uint32_t)block.size - LAST_LITERALS - position);

    if (best->length == SORTED_LENGTH)
        best->length = common_length(here, here - best->offset, SORTED_LENGTH, room);
    offer_matches(parser, at, matches, count, room);
    if (best->length < SURE_LENGTH)
        return 1;

    /* Of a repeating pattern, the last turn serves for all. */
    uint32_t end = position + best->length;

    only_remember(parser, end - min(best->length - 1, SORTED_LENGTH + best->offset), end);
    return best->length;
}

static void find_paths(struct parser *parser)
{
    for (uint32_t at = 0; at <= parser->size;) {
        if (parser->arrivals[at] != UNREACHED)
            open_run(parser, (struct run){at, (uint32_t)(parser->arrivals[at] >> 32)});
        if (at < parser->size && may_start_match(parser, parser->start + at))
            at += search(parser, at);
        else
            at++;
    }
    close_run(parser, parser->size);
}

static void follow_path_back(const struct parser *parser, struct bytes *matches)
{
    for (uint32_t at = parser->run_starts[parser->size]; at > 0; at = parser->run_starts[at]) {
        struct placed_match match = {.length = (uint16_t)(parser->arrivals[at] >> 16),
                                     .offset = (uint16_t)parser->arrivals[at]};

        at -= match.length;
        match.position = parser->start + at;
        bytes_append(matches, &match, sizeof match);
    }
}

void lz4_parse(struct span block, uint32_t start, uint32_t end, struct bytes *matches)
{
    struct parser *parser = allocate(1, sizeof *parser);

    parser->finder.block = block;
    parser->start = start;
    parser->size = end - start;
    parser->arrivals = allocate(parser->size + 1, sizeof *parser->arrivals);
    parser->run_starts = allocate(parser->size + 1, sizeof *parser->run_starts);
    memset(parser->arrivals + 1, 0xff, parser->size * sizeof *parser->arrivals);

    only_remember(parser, start - min(start, LZ4_MAX_OFFSET), start);
    find_paths(parser);
    follow_path_back(parser, matches);

    free(parser->run_starts);
    free(parser->arrivals);
    free(parser);
}
