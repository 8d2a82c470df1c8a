/* Chooses the cheapest mode for each operand, with the memory that the decoder will have. */
#include <stdlib.h>
#include <string.h>

#include "host/codec/dense/encoder.h"

enum { INDEX_BITS = 18, MARK_REACH = 64, MAX_POPULAR = 8192 };
/* A value becomes popular if it has cost this many bits, this often. */
enum { DEAR_BITS = 13, MIN_POPULAR_COUNT = 3 };
enum { MIN_STREAK = 3, STREAK_STEP = 4 };

/* Where a value was last put, by its hash; a guess that must be checked. */
typedef uint32_t value_index[1 << INDEX_BITS];

struct chooser {
    struct model *model;
    struct dense_memory memory;
    value_index recent[DENSE_FAMILIES], popular[DENSE_FAMILIES], mark_index;
    uint32_t streak, streak_end; /* of addresses that were landmarks in a row */
    /* Of the block. An origin of 0 is none. */
    struct mark {
        uint32_t position, origin;
    } marks[DENSE_MAX_BLOCK / 2];
    uint32_t mark_count, marks_passed;
};

struct choice {
    uint32_t symbol, number;
};

struct choices {
    bool is_thumb_position;
    uint32_t first_allowed;
    uint32_t count;
    struct choice list[DENSE_MODES + DENSE_ANCHORS];
};

static uint32_t *index_slot(value_index index, uint32_t value)
{
    return &index[hash_of_word(value, INDEX_BITS)];
}

static struct choice by_symbol(enum dense_mode mode, uint32_t low_bits)
{
    return (struct choice){mode << DENSE_MODE_SHIFT | low_bits, 0};
}

/* The symbol holds the sign, and `precision` bits below it: at most four. */
static struct choice by_number(enum dense_mode mode, uint32_t number, uint32_t precision)
{
    uint32_t raw = magnitude(number) < 16 ? 0 : bit_length(magnitude(number) >> precision);
    uint32_t top = (uint32_t)((int32_t)number >> raw) & 31;

    return (struct choice){mode << DENSE_MODE_SHIFT | top << DENSE_TOP_SHIFT | raw, number};
}

static struct choice by_offset(enum dense_mode mode, uint32_t offset, uint32_t scale)
{
    uint32_t number = (uint32_t)((int32_t)offset >> scale);
    struct choice choice = by_number(mode, number, magnitude(number) < 64 ? 3 : 2);

    choice.symbol |= scale << DENSE_SCALE_SHIFT;
    return choice;
}

static void offer(struct choices *choices, struct choice choice)
{
    choices->list[choices->count++] = choice;
}

static void offer_offset(struct choices *choices, enum dense_mode mode, uint32_t offset)
{
    offer(choices, by_offset(mode, offset, choices->is_thumb_position ? 1 : offset % 4 ? 0 : 2));
}

/* The first from `position` on. */
static uint32_t landmark_from(const struct dense_landmarks *all, uint32_t position)
{
    uint32_t low = 0;

    for (uint32_t high = position < MAX_PART_SIZE ? all->list.count : 0; low < high;) {
        uint32_t middle = (low + high) / 2;

        if (all->list.values[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void offer_landmarks(struct chooser *chooser, enum dense_family kind, uint32_t value,
                            uint32_t end, struct choices *choices)
{
    const struct dense_landmarks *all = chooser->memory.landmarks;
    uint32_t last = chooser->memory.family[kind].landmark;
    uint32_t latest = UINT32_MAX;

    for (uint32_t anchor = 0; anchor < (kind == DENSE_ADDRESSES ? DENSE_ANCHORS : 1); anchor++) {
        uint32_t position = dense_place_of(all->anchors[anchor], value, end);
        uint32_t index = landmark_from(all, position);

        if (index == all->list.count || all->list.values[index] != position)
            continue;
        struct choice choice = by_number(DENSE_MODE_LANDMARK, index - last, 2);
        choice.symbol |= anchor << DENSE_SCALE_SHIFT;
        offer(choices, choice);
        if (kind < DENSE_ADDRESSES)
            offer(choices, by_number(DENSE_MODE_LOCAL, index - landmark_from(all, end), 2));
        else if (latest == UINT32_MAX || index - chooser->streak_end <= STREAK_STEP)
            latest = index;
    }
    if (latest == UINT32_MAX)
        return;
    chooser->streak = latest - chooser->streak_end <= STREAK_STEP ? chooser->streak + 1 : 0;
    chooser->streak_end = latest;
    /* The first step into a list of functions is dear, but makes all the others cheap. */
    if (chooser->streak >= MIN_STREAK && latest - last > 2 * STREAK_STEP)
        choices->first_allowed = choices->count - 1;
}

static void offer_remembered(struct chooser *chooser, enum dense_family kind, uint32_t value,
                             uint32_t end, struct choices *choices)
{
    const struct dense_family_memory *family = &chooser->memory.family[kind];
    uint32_t age = (family->latest - *index_slot(chooser->recent[kind], value)) % DENSE_RECENTS;
    uint32_t rank = *index_slot(chooser->popular[kind], value);
    uint32_t mark = *index_slot(chooser->mark_index, value);
    uint32_t mark_count = smaller(chooser->mark_count, 1 << DENSE_MARK_BITS);
    uint32_t passed = chooser->marks_passed;
    uint32_t near_count = kind == DENSE_ADDRESSES ? DENSE_MODES - DENSE_MODE_NEAR : 2;

    if (kind < DENSE_ADDRESSES)
        offer_offset(choices, DENSE_MODE_HERE, value - end);
    else
        offer_offset(choices, DENSE_MODE_ABSOLUTE, value);
    if (dense_recent(family, age) == value)
        offer(choices, by_symbol(DENSE_MODE_RECENT, age));
    if (rank < family->popular.count && family->popular.values[rank] == value)
        offer(choices, by_number(DENSE_MODE_POPULAR, rank, rank < 128 ? 4 : 3));
    if (kind < DENSE_ADDRESSES && mark < mark_count && chooser->marks[mark].position == value &&
        mark - passed + MARK_REACH < 2 * MARK_REACH)
        offer(choices, by_symbol(DENSE_MODE_MARK, (mark - passed) % (1 << DENSE_MARK_BITS)));
    if (kind == DENSE_BRANCHES && passed - 1 < mark_count && chooser->marks[passed - 1].origin)
        offer_offset(choices, DENSE_MODE_ORIGIN, value - chooser->marks[passed - 1].origin);
    for (uint32_t i = 0; i < near_count; i++)
        offer_offset(choices, DENSE_MODE_NEAR + i, value - dense_recent(family, i));
}

static struct choice cheapest(const uint16_t *prices, const struct choices *choices)
{
    struct choice best = choices->list[choices->first_allowed];

    for (uint32_t i = choices->first_allowed + 1; i < choices->count; i++) {
        if (prices[choices->list[i].symbol] < prices[best.symbol])
            best = choices->list[i];
    }
    return best;
}

/* Puts the symbol for a value, and leaves the next parse its prices. Returns the mode. */
static enum dense_mode put_operand(struct chooser *chooser, struct site site, uint32_t value,
                                   struct bytes *symbols)
{
    struct model *model = chooser->model;
    struct units *units = model->units;
    const struct form *form = &model->forms[units->form[site.unit]];
    enum dense_family kind = dense_family_of(form->operand);
    const struct dense_family_memory *family = &chooser->memory.family[kind];
    uint32_t end = units->position[site.unit] + form->size;
    uint32_t context = form->first_operand_context + chooser->memory.last_mode;
    const uint16_t *prices[] = {prices_in(model, context), prices_in(model, context + DENSE_MODES)};
    bool is_copied = site.source != site.unit;
    struct choices choices = {.is_thumb_position =
                                  units->kind == DENSE_UNIT_THUMB && kind < DENSE_ADDRESSES};

    offer_remembered(chooser, kind, value, end, &choices);
    offer_landmarks(chooser, kind, value, end, &choices);
    uint16_t different = prices[1][cheapest(prices[1], &choices).symbol];
    units->operand_price[site.unit] =
        (struct operand_price){prices[0][cheapest(prices[0], &choices).symbol], different,
                               (uint16_t)smaller(different, prices[1][0])};
    if (is_copied && units->value[site.unit] == units->value[site.source])
        offer(&choices, by_symbol(DENSE_MODE_COPY, 0));

    struct choice choice = cheapest(prices[is_copied], &choices);
    enum dense_mode mode = choice.symbol >> DENSE_MODE_SHIFT;
    uint32_t offset = choice.number << (choice.symbol >> DENSE_SCALE_SHIFT & 3);
    put_symbol(symbols, context + is_copied * DENSE_MODES, choice.symbol);
    if (dense_mode_has_number(mode))
        put_bits(symbols, choice.number, dense_raw_bits(choice.symbol));
    if (mode == DENSE_MODE_MARK)
        chooser->marks[*index_slot(chooser->mark_index, value)].origin = end;
    dense_resolve(&chooser->memory, kind, choice.symbol, choice.number,
                  mode < DENSE_MODE_LOCAL ? value - offset : end);
    if (dense_recent(family, 0) == value)
        *index_slot(chooser->recent[kind], value) = family->latest;
    if (mode == DENSE_MODE_POPULAR || prices[is_copied][choice.symbol] > DEAR_BITS * BIT)
        APPEND(uint32_t, &model->wanted[kind], value);
    return mode;
}

static void choose_operand(struct chooser *chooser, struct site site, struct bytes *symbols)
{
    const struct units *units = chooser->model->units;
    enum dense_operand operand = chooser->model->forms[units->form[site.unit]].operand;
    enum dense_family kind = dense_family_of(operand);
    uint32_t *high_half =
        &chooser->memory.high_half[dense_moved_register(units->kind, units->shape[site.unit])];
    uint32_t position = units->position[site.unit];
    uint32_t value = units->value[site.unit];

    if (kind == DENSE_HIGH_HALVES && *high_half) {
        *high_half = 0;
        units->operand_price[site.unit] = (struct operand_price){0};
        return;
    }
    if (kind == DENSE_BRANCHES || kind == DENSE_LOADS)
        value += kind == DENSE_LOADS ? position & ~3U : position;
    enum dense_mode mode = put_operand(chooser, site, value, symbols);
    if (dense_is_movw(operand))
        *high_half = mode == DENSE_MODE_COPY ? 0 : value >> 16;
}

static void choose_in_block(struct chooser *chooser, struct block *block)
{
    const struct form *forms = chooser->model->forms;
    const struct units *units = chooser->model->units;
    const struct site *sites = ITEMS(struct site, block->sites);
    uint32_t count = COUNT(struct site, block->sites);

    block->operands.size = 0;
    chooser->mark_count = chooser->marks_passed = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t form = units->form[sites[i].unit];
        uint32_t end = units->position[sites[i].unit] + forms[form].size;

        if (form < DENSE_ENDING_FORMS) {
            *index_slot(chooser->mark_index, end) = chooser->mark_count;
            chooser->marks[chooser->mark_count++] = (struct mark){end, 0};
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t form = units->form[sites[i].unit];

        if (forms[form].operand)
            choose_operand(chooser, sites[i], &block->operands);
        chooser->marks_passed += form < DENSE_ENDING_FORMS;
    }
}

void dense_choose_operands(const struct part *part, struct model *model)
{
    struct chooser *chooser = allocate(1, sizeof *chooser);

    chooser->model = model;
    chooser->memory.landmarks = &part->landmarks;
    for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++) {
        struct dense_family_memory *family = &chooser->memory.family[kind];

        family->popular.values = ITEMS(uint32_t, model->popular[kind]);
        family->popular.count = COUNT(uint32_t, model->popular[kind]);
        for (uint32_t rank = family->popular.count; rank-- > 0;)
            *index_slot(chooser->popular[kind], family->popular.values[rank]) = rank;
        model->wanted[kind].size = 0;
    }
    for (struct block *block = part->blocks; block < part->blocks + part->block_count; block++) {
        if (block->region == model->region)
            choose_in_block(chooser, block);
    }
    free(chooser);
}

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;

    return (a > b) - (a < b);
}

/* Values of about equal count go in ascending order, which is cheap to describe. */
void dense_choose_popular(const struct part *part, struct model *model)
{
    for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++) {
        uint32_t *wanted = ITEMS(uint32_t, model->wanted[kind]);
        uint32_t count = COUNT(uint32_t, model->wanted[kind]);
        uint32_t kept = 0;

        if (!count || kind == DENSE_BRANCHES || kind == DENSE_LOADS)
            continue;
        struct tally *tallies = allocate(count, sizeof *tallies);
        qsort(wanted, count, sizeof *wanted, ascending);
        for (uint32_t first = 0, end = 1; first < count; end++) {
            if (end < count && wanted[end] == wanted[first])
                continue;
            if (end - first >= MIN_POPULAR_COUNT)
                tallies[kept++] = (struct tally){wanted[first], roughly(end - first, 3)};
            first = end;
        }
        qsort(tallies, kept, sizeof *tallies, by_falling_count);
        model->popular[kind].size = 0;
        for (uint32_t rank = 0; rank < kept && rank < (uint32_t)MAX_POPULAR >> part->thrift; rank++)
            APPEND(uint32_t, &model->popular[kind], tallies[rank].value);
        free(tallies);
    }
}
