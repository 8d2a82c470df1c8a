/* Chooses the cheapest mode for each operand, with the memory that the decoder will have. */
#include "host/codec/dense/encoder.h"

enum { INDEX_BITS = 17, MAX_POPULAR = 8192 };
/* A value becomes popular if it has cost this many bits, this often. */
enum { DEAR_BITS = 16, MIN_POPULAR_COUNT = 3 };
enum { MIN_STREAK = 3, STREAK_STEP = 4 };

/* Where a value was last put, by its hash; a guess that must be checked. */
typedef uint32_t value_index[1 << INDEX_BITS];

struct chooser {
    const struct part *part;
    struct model *model;
    struct dense_memory memory;
    enum dense_mode last_mode;
    value_index recent[DENSE_FAMILIES], popular[DENSE_FAMILIES];
    uint32_t streak, streak_end; /* of addresses that were landmarks in a row */
    uint32_t marks_passed;
    uint32_t callers[DENSE_MARKS]; /* 0 is none */
    /* The position of the mark that each waiter, and each unit, waits for; or 0. */
    uint32_t awaited[DENSE_WAITERS], last_waiter;
    uint32_t *awaited_by;
    uint32_t run_end; /* of the model's blocks that adjoin the present one */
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

/* The symbol holds the sign, and `precision` bits below it: at most four. */
static struct choice by_number(enum dense_mode mode, uint32_t number, uint32_t precision)
{
    uint32_t raw = magnitude(number) < 16 ? 0 : bit_length(magnitude(number) >> precision);
    uint32_t top = (uint32_t)((int32_t)number >> raw) & 31;

    return (struct choice){
        mode << (DENSE_TAG_SHIFT + DENSE_SCALE_BITS) | top << DENSE_TOP_SHIFT | raw, number};
}

static struct choice by_offset(enum dense_mode mode, uint32_t offset, uint32_t scale)
{
    uint32_t number = (uint32_t)((int32_t)offset >> scale);
    struct choice choice = by_number(mode, number, magnitude(number) < 64 ? 3 : 2);

    choice.symbol |= scale << DENSE_TAG_SHIFT;
    return choice;
}

static void offer(struct choices *choices, struct choice choice)
{
    choices->list[choices->count++] = choice;
}

static void offer_offset(struct choices *choices, enum dense_mode mode, uint32_t offset)
{
    uint32_t scale = offset % 2 ? 0 : choices->is_thumb_position ? 1 : offset % 4 ? 0 : 2;

    /* The number must fit a word beside its tag. That of DENSE_MODE_HERE or ABSOLUTE always does.
     */
    if (magnitude(offset) >> scale < 1U << (31 - DENSE_TAG_BITS))
        offer(choices, by_offset(mode, offset, scale));
}

/* The index of the first that is not below `position`. */
static uint32_t first_from(const uint32_t *positions, uint32_t count, uint32_t position)
{
    const uint32_t *low = positions;

    if (!count)
        return 0;
    for (; count > 1; count -= count / 2)
        low += low[count / 2 - 1] < position ? count / 2 : 0;
    return (uint32_t)(low - positions) + (*low < position);
}

static uint32_t landmark_from(const struct dense_landmarks *all, uint32_t position)
{
    if (!all->list.count || position > all->list.values[all->list.count - 1])
        return all->list.count;
    return first_from(all->list.values, all->list.count, position);
}

static void offer_landmarks(struct chooser *chooser, enum dense_family kind, uint32_t value,
                            uint32_t end, struct choices *choices)
{
    const struct dense_landmarks *all = &chooser->part->landmarks;
    uint32_t last = chooser->memory.family[kind].landmark;
    uint32_t latest = UINT32_MAX;

    for (uint32_t anchor = 0; anchor < (kind == DENSE_ADDRESSES ? DENSE_ANCHORS : 1); anchor++) {
        uint32_t position = dense_place_of(all->anchors[anchor], value, end);
        uint32_t index = landmark_from(all, position);

        if (index == all->list.count || all->list.values[index] != position)
            continue;
        struct choice choice = by_number(DENSE_MODE_LANDMARK, index - last, 2);
        choice.symbol |= anchor << DENSE_TAG_SHIFT;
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

/* Its waiter must be free, a match that copies it must find its form, and no other model see it. */
static bool can_wait(const struct chooser *chooser, uint32_t unit, uint32_t mark_position)
{
    const struct units *units = chooser->model->units;
    struct dense_kind kind = chooser->model->forms[units->form[unit]].kind;
    uint32_t position = units->position[unit];
    uint32_t word = dense_with_operand(kind.operand, units->shape[unit],
                                       dense_stand_in(position + kind.size), position);

    return chooser->awaited[(chooser->last_waiter + 1) % DENSE_WAITERS] <= position &&
           chooser->model->form_of_key[dense_key(units->kind, word)] == units->form[unit] &&
           mark_position <= chooser->run_end;
}

static void offer_marks(struct chooser *chooser, enum dense_family kind, uint32_t value,
                        uint32_t unit, struct choices *choices)
{
    const struct numbers *marks = &chooser->model->units->marks;
    uint32_t passed = chooser->marks_passed;
    uint32_t first = passed - smaller(passed, DENSE_MARKS / 2);
    uint32_t end = smaller(marks->count, passed + DENSE_MARKS / 2);
    uint32_t caller = chooser->callers[(passed - 1) % DENSE_MARKS];

    if (kind == DENSE_BRANCHES && caller)
        offer_offset(choices, DENSE_MODE_CALLER, value - caller);
    if (first == end || value < marks->items[first] || value > marks->items[end - 1])
        return;
    uint32_t mark = first + first_from(marks->items + first, end - first, value);
    if (marks->items[mark] == value && (mark < passed || can_wait(chooser, unit, value)))
        offer(choices, by_number(DENSE_MODE_MARK, mark - passed, 3));
}

static void offer_remembered(struct chooser *chooser, enum dense_family kind, uint32_t value,
                             struct choices *choices)
{
    const struct dense_family_memory *family = &chooser->memory.family[kind];
    uint32_t age = (family->latest - *index_slot(chooser->recent[kind], value)) % DENSE_RECENTS;
    uint32_t rank = *index_slot(chooser->popular[kind], value);
    uint32_t near_count = kind == DENSE_ADDRESSES ? DENSE_MODES - DENSE_MODE_NEAR : 2;

    if (dense_recent(family, age) == value)
        offer(choices, by_number(DENSE_MODE_RECENT, age, 3));
    if (rank < family->popular.count && family->popular.values[rank] == value)
        offer(choices, by_number(DENSE_MODE_POPULAR, rank, rank < 128 ? 4 : 3));
    for (uint32_t i = 0; i < near_count; i++)
        offer_offset(choices, DENSE_MODE_NEAR + i, value - dense_recent(family, i));
}

static enum dense_mode mode_of(struct choice choice)
{
    return dense_mode_of(choice.symbol >> DENSE_TAG_SHIFT);
}

/* Returns its price, which for DENSE_MODE_ABSOLUTE includes `top_price`. */
static uint16_t cheapest(const uint16_t *prices, uint32_t top_price, const struct choices *choices,
                         struct choice *best)
{
    uint32_t least = UINT32_MAX;

    for (uint32_t i = choices->first_allowed; i < choices->count; i++) {
        struct choice choice = choices->list[i];
        uint32_t price =
            prices[choice.symbol] + (mode_of(choice) == DENSE_MODE_ABSOLUTE ? top_price : 0);

        if (price < least) {
            least = price;
            *best = choice;
        }
    }
    return (uint16_t)least;
}

/* Does to the chooser's memory what the choice will do to the decoder's. */
static void follow(struct chooser *chooser, enum dense_family kind, struct choice choice,
                   uint32_t value, uint32_t unit, uint32_t end)
{
    struct dense_family_memory *family = &chooser->memory.family[kind];
    enum dense_mode mode = chooser->last_mode = mode_of(choice);
    uint32_t tag = choice.symbol >> DENSE_TAG_SHIFT;

    if (mode == DENSE_MODE_MARK) {
        chooser->callers[(chooser->marks_passed + choice.number) % DENSE_MARKS] = end;
        if (value >= end) {
            chooser->last_waiter = (chooser->last_waiter + 1) % DENSE_WAITERS;
            chooser->awaited[chooser->last_waiter] = chooser->awaited_by[unit] = value;
        }
    } else if (mode >= DENSE_MODE_ABSOLUTE) {
        dense_resolve(family, &chooser->part->landmarks, tag, choice.number,
                      mode < DENSE_MODE_LOCAL ? value - dense_offset_of(tag, choice.number) : end);
        *index_slot(chooser->recent[kind], value) = family->latest;
    }
}

/* Puts the symbols for a value, and leaves the next parse its prices. */
static void put_operand(struct chooser *chooser, uint32_t unit, uint32_t source, uint32_t value,
                        struct symbols *symbols)
{
    struct model *model = chooser->model;
    struct units *units = model->units;
    const struct form *form = &model->forms[units->form[unit]];
    enum dense_family kind = dense_family_of(form->kind.operand);
    uint32_t position = units->position[unit];
    uint32_t end = position + form->kind.size;
    uint32_t context = form->operand_context;
    uint32_t top = value >> DENSE_FIELDS_BITS;
    uint32_t top_price = prices_in(model, TOP_CONTEXT + kind)[top];
    const uint16_t *copy_prices = prices_in(model, context + 1);
    struct choices choices;
    struct choice choice = {0}, in_copy = {0};

    choices.is_thumb_position = units->kind == DENSE_UNIT_THUMB && kind < DENSE_ADDRESSES;
    choices.first_allowed = choices.count = 0;
    if (kind < DENSE_ADDRESSES) {
        offer_offset(&choices, DENSE_MODE_HERE, value - end);
        offer_marks(chooser, kind, value, unit, &choices);
    } else {
        offer_offset(&choices, DENSE_MODE_ABSOLUTE, value % (1 << DENSE_FIELDS_BITS));
    }
    offer_remembered(chooser, kind, value, &choices);
    offer_landmarks(chooser, kind, value, end, &choices);
    struct operand_price *prices = &units->operand_price[unit];
    uint16_t price = prices->alone =
        cheapest(prices_in(model, context), top_price, &choices, &choice);
    prices->different = cheapest(copy_prices, top_price, &choices, &in_copy);
    prices->same = (uint16_t)smaller(prices->different, copy_prices[0]);
    if (source != unit) {
        bool copies = units->value[unit] == units->value[source] &&
                      chooser->awaited_by[source] <= position && prices->same < prices->different;

        choice = copies ? by_number(DENSE_MODE_COPY, 0, 0) : in_copy;
        price = copies ? prices->same : prices->different;
        context++;
    }
    put_number(symbols, context, choice.symbol, choice.number);
    if (mode_of(choice) == DENSE_MODE_ABSOLUTE)
        put_symbol(symbols, TOP_CONTEXT + kind, top);
    follow(chooser, kind, choice, value, unit, end);
    if (mode_of(choice) == DENSE_MODE_POPULAR || price > DEAR_BITS * BIT)
        numbers_add(&model->wanted[kind], value);
}

static void choose(struct chooser *chooser, uint32_t unit, uint32_t source, struct symbols *symbols)
{
    const struct units *units = chooser->model->units;
    enum dense_operand operand = chooser->model->forms[units->form[unit]].kind.operand;
    enum dense_family kind = dense_family_of(operand);
    uint32_t *high_half =
        &chooser->memory.high_half[dense_moved_register(units->kind, units->shape[unit])];
    uint32_t position = units->position[unit];
    uint32_t value = units->value[unit];

    if (kind == DENSE_HIGH_HALVES && *high_half) {
        *high_half = 0;
        units->operand_price[unit] = (struct operand_price){0};
        return;
    }
    if (kind == DENSE_BRANCHES || kind == DENSE_LOADS)
        value += kind == DENSE_LOADS ? position & ~3U : position;
    put_operand(chooser, unit, source, value, symbols);
    if (dense_is_movw(operand))
        *high_half = chooser->last_mode == DENSE_MODE_COPY ? 0 : value >> 16;
}

void dense_choose_operand(struct chooser *chooser, uint32_t unit, uint32_t source,
                          struct block *block)
{
    const struct model *model = chooser->model;
    const struct block *end = chooser->part->blocks + chooser->part->block_count;
    struct dense_kind kind = model->forms[model->units->form[unit]].kind;

    if (chooser->run_end <= block->position) {
        for (const struct block *next = block; next < end && next->region == block->region; next++)
            chooser->run_end = next->position + next->size;
    }
    if (kind.operand)
        choose(chooser, unit, source, &block->symbols);
    chooser->marks_passed += kind.role == DENSE_ENDING;
}

struct chooser *dense_new_chooser(const struct part *part, struct model *model)
{
    struct chooser *chooser = allocate(1, sizeof *chooser);

    chooser->part = part;
    chooser->model = model;
    chooser->awaited_by = allocate(model->units->count, sizeof *chooser->awaited_by);
    for (enum dense_family kind = 0; kind < DENSE_FAMILIES; kind++) {
        struct dense_family_memory *family = &chooser->memory.family[kind];

        family->popular =
            (struct dense_list){model->popular[kind].count, model->popular[kind].items};
        for (uint32_t rank = family->popular.count; rank-- > 0;)
            *index_slot(chooser->popular[kind], family->popular.values[rank]) = rank;
        model->wanted[kind].count = 0;
    }
    return chooser;
}

void dense_free_chooser(struct chooser *chooser)
{
    free(chooser->awaited_by);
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
        uint32_t *wanted = model->wanted[kind].items;
        uint32_t count = model->wanted[kind].count;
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
        model->popular[kind].count = 0;
        for (uint32_t rank = 0; rank < kept && rank < (uint32_t)MAX_POPULAR >> part->thrift; rank++)
            numbers_add(&model->popular[kind], tallies[rank].value);
        free(tallies);
    }
}
