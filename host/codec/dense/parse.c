/* Chooses the cheapest tokens for a block, as a shortest path over its units. */
#include "host/codec/dense/tokens.h"

/* A long step in the list of names tends to pay off with the next ones. */
enum { MAX_PRICED_STEP = 64 };
/* A way to a unit that is this much dearer than the best is not followed further. */
enum { HOPELESS = 16 * BIT };
/* A match is tried from the arrival that is cheapest for one of this length. */
enum { TYPICAL_LENGTH = 3 };
/* The search goes on this many bytes before the end of a long match, or 1/this into its units. */
enum { LONG_MATCH_SEARCH = 8 };
enum { PREFETCH_LEAD = 16, NO_WAY = INT32_MAX };

/* Each unit keeps the cheapest way to it for each kind of last token. Names count as matches. */
enum { ARRIVAL_KINDS = TOKEN_MATCH + 1 };

struct arrival {
    uint32_t price;
    uint16_t context;   /* of the next head */
    uint8_t previous;   /* the kind of arrival that the token starts from */
    struct token token; /* but its distance is always that of the last match */
    uint32_t name;      /* the index of the last one */
    /* If that token resumes a match, the match's length and the token that interrupted it. */
    uint16_t first_length;
    uint8_t middle_kind, middle_form;
};

struct parser {
    const struct model *model;
    const struct units *units;
    const struct block *block;
    bool is_bytes;
    uint32_t first, count;
    struct names names; /* those still ahead */
    struct arrival (*arrivals)[ARRIVAL_KINDS];
};

/* An arrival that is worth going on from. */
struct start {
    const struct arrival *from;
    const uint16_t *head_prices;
    uint8_t kind;
};

static uint32_t fields_price(const struct model *model, const struct form *form, uint32_t word)
{
    uint32_t price = 0;

    for (const struct field *field = form->fields; field < form->fields + form->field_count;
         field++)
        price += prices_in(model, field->context)[field_of(field, word)];
    if (form->kind.role == DENSE_OPEN)
        price += prices_in(model, OPEN_CONTEXT)[word >> DENSE_FIELDS_BITS];
    return price;
}

/* Offers a token that keeps the distance, and that is followed by `context`. */
static struct arrival *arrive(struct parser *parser, uint32_t end, const struct start *start,
                              struct token token, uint32_t price, uint32_t context)
{
    struct arrival *to = &parser->arrivals[end][smaller(token.kind, TOKEN_MATCH)];

    price += start->from->price;
    if (price >= to->price)
        return NULL;
    token.distance = start->from->token.distance;
    *to = (struct arrival){price, (uint16_t)context, start->kind, token, .name = start->from->name};
    return to;
}

static uint32_t literal_price(const struct parser *parser, uint32_t unit)
{
    const struct units *units = parser->units;

    if (parser->is_bytes)
        return 0;
    return units->operand_price[unit].alone + fields_price(parser->model,
                                                           &parser->model->forms[units->head[unit]],
                                                           units->shape[unit]);
}

static void try_literal(struct parser *parser, uint32_t i, const struct start *starts,
                        uint32_t count)
{
    uint32_t unit = parser->first + i;
    uint32_t context = context_after(parser->model, TOKEN_LITERAL, unit);
    uint32_t price = literal_price(parser, unit);

    for (const struct start *start = starts; start < starts + count; start++)
        arrive(parser, i + 1, start, (struct token){TOKEN_LITERAL, .length = 1},
               price + start->head_prices[parser->units->head[unit]], context);
}

/* Gives the cheapest form that patches `source` into `unit`. Returns its price, or NO_WAY. */
static uint32_t find_patch(const struct parser *parser, uint32_t unit, uint32_t source,
                           const uint16_t *head_prices, uint8_t *best)
{
    const struct model *model = parser->model;
    const struct units *units = parser->units;
    uint32_t change = units->shape[unit] ^ units->shape[source];
    uint32_t least = NO_WAY;

    if (parser->is_bytes || change & ~model->patch_bits || units->form[unit] < DENSE_SITE_FORMS ||
        units->form[source] < DENSE_SITE_FORMS)
        return NO_WAY;
    uint32_t size = dense_unit_size(units->kind, units->shape[unit]);
    if (dense_unit_size(units->kind, units->shape[source]) != size)
        return NO_WAY;
    for (uint32_t n = 0; n < model->patch_count; n++) {
        const struct form *form = &model->forms[model->patch_forms[n]];

        if (change & ~(form->fields[0].mask | form->fields[1].mask) || form->kind.size != size)
            continue;
        uint32_t price = head_prices[model->patch_forms[n]] + fields_price(model, form, change);
        if (price < least) {
            least = price;
            *best = model->patch_forms[n];
        }
    }
    return least;
}

static void try_patch(struct parser *parser, uint32_t i, const struct start *start, uint32_t source)
{
    uint8_t form = 0;
    uint32_t price = find_patch(parser, parser->first + i, source, start->head_prices, &form);

    if (price != NO_WAY)
        arrive(parser, i + 1, start, (struct token){TOKEN_PATCH, form, .length = 1}, price,
               parser->model->forms[form].after_literal);
}

static void try_name(struct parser *parser, uint32_t i, const struct start *starts, uint32_t count)
{
    struct name name = parser->names.items[parser->names.count - 1];

    if (name.position != parser->units->position[parser->first + i])
        return;
    parser->names.count--;
    for (const struct start *start = starts; start < starts + count; start++) {
        uint32_t step = smaller(name_step(start->from->name, name.index), MAX_PRICED_STEP);
        uint32_t price = start->head_prices[DENSE_BYTE_NAME + (name.index < start->from->name)] +
                         prices_in(parser->model, DENSE_NAME_CONTEXT)[distance_symbol(step)];
        struct arrival *to = arrive(parser, i + name.length, start,
                                    (struct token){TOKEN_NAME, .length = (uint16_t)name.length},
                                    price, BYTE_CONTEXT + DENSE_AFTER_MATCH);

        if (to)
            to->name = name.index;
    }
}

/* How many units from `source` on have the shapes of those from `i` on, and no gap among them. */
static uint32_t match_length(const struct parser *parser, uint32_t i, uint32_t source)
{
    const struct units *units = parser->units;
    uint32_t unit = parser->first + i;
    uint32_t gap = units->position[unit] - units->position[source];
    uint32_t most =
        smaller(parser->count - i, parser->is_bytes ? DENSE_MAX_BYTE_MATCH : DENSE_MAX_UNIT_MATCH);
    uint32_t length = 0;

    while (length < most && units->shape[source + length] == units->shape[unit + length] &&
           units->position[source + length] + gap == units->position[unit + length])
        length++;
    return length;
}

static uint32_t copied_operand_price(const struct units *units, uint32_t source, uint32_t unit)
{
    const struct operand_price *price = &units->operand_price[unit];

    return price->different && units->value[unit] == units->value[source] ? price->same
                                                                          : price->different;
}

/* Of all but its operands. `symbol` is that of its distance. */
DENSE_INLINE uint32_t match_price(const struct parser *parser, const uint16_t *head_prices,
                                  enum reach reach, uint32_t symbol, uint32_t length)
{
    enum dense_unit unit = parser->units->kind;
    uint32_t price = head_prices[match_head(unit, reach, length)];

    if (reach != REPEATED_MATCH)
        price += prices_in(parser->model, distance_context(reach, length))[symbol];
    if (has_length_symbol(unit, length))
        price += prices_in(parser->model, DENSE_LENGTH_CONTEXT)[distance_symbol(length)];
    return price;
}

/*
 * A match that is not the cheapest way to its end may be the best one if it goes on after one unit.
 * `way` is how it gets there; it ends at `i`, and its source at `source`.
 */
static void try_resuming(struct parser *parser, uint32_t i, uint32_t source, struct arrival way)
{
    const struct model *model = parser->model;
    const struct units *units = parser->units;
    uint32_t unit = parser->first + i;
    uint32_t gap = way.token.distance << units->kind;

    if (i + 1 >= parser->count || units->shape[source + 1] != units->shape[unit + 1] ||
        units->position[source] + gap != units->position[unit] ||
        units->position[source + 1] + gap != units->position[unit + 1])
        return;
    const uint16_t *head_prices = prices_in(model, way.context);
    uint32_t as_literal = head_prices[units->head[unit]] + literal_price(parser, unit);
    uint32_t as_patch = find_patch(parser, unit, source, head_prices, &way.middle_form);
    uint32_t context = as_patch < as_literal ? model->forms[way.middle_form].after_literal
                                             : context_after(model, TOKEN_LITERAL, unit);
    uint32_t length = match_length(parser, i + 1, source + 1);

    way.first_length = way.token.length;
    way.middle_kind = as_patch < as_literal ? TOKEN_PATCH : TOKEN_LITERAL;
    way.token.length = (uint16_t)length;
    way.context = (uint16_t)context_after(model, TOKEN_MATCH, unit + length);
    way.price += smaller(as_patch, as_literal) +
                 match_price(parser, prices_in(model, context), REPEATED_MATCH, 0, length);
    for (uint32_t n = 1; !parser->is_bytes && n <= length; n++)
        way.price += copied_operand_price(units, source + n, unit + n);
    if (way.price < parser->arrivals[i + 1 + length][TOKEN_MATCH].price)
        parser->arrivals[i + 1 + length][TOKEN_MATCH] = way;
}

/* Offers a match at each length up to `longest`. Bytes start at `shortest`, having no operands. */
static void try_match(struct parser *parser, uint32_t i, const struct start *start, uint32_t source,
                      uint32_t shortest, uint32_t longest)
{
    const struct units *units = parser->units;
    uint32_t unit = parser->first + i;
    uint32_t distance = (units->position[unit] - units->position[source]) >> units->kind;
    struct coded_distance coded =
        code_distance(parser->model, parser->block, unit, distance, start->from->token.distance);
    uint32_t symbol = distance_symbol(coded.number);
    uint32_t base = start->from->price;

    for (uint32_t length = parser->is_bytes ? shortest : 1; length <= longest; length++) {
        struct arrival *to = &parser->arrivals[i + length][TOKEN_MATCH];

        if (!parser->is_bytes)
            base += copied_operand_price(units, source + length - 1, unit + length - 1);
        uint32_t price =
            base + match_price(parser, start->head_prices, coded.reach, symbol, length);
        if (price >= to->price && length < longest)
            continue;
        struct arrival way = {
            price,
            (uint16_t)context_after(parser->model, TOKEN_MATCH, unit + length - 1),
            start->kind,
            {TOKEN_MATCH, 0, (uint16_t)length, distance},
            .name = start->from->name};
        if (price < to->price)
            *to = way;
        if (length == longest)
            try_resuming(parser, i + length, source + length, way);
    }
}

/* Sources lie all over the part, and most of the parser's time would go in waiting for them. */
DENSE_INLINE void prefetch_source(const struct parser *parser, uint32_t n)
{
    const struct units *units = parser->units;

    if (n >= units->sources.count)
        return;
    __builtin_prefetch(&units->shape[units->sources.items[n]]);
    __builtin_prefetch(&units->position[units->sources.items[n]]);
    if (!parser->is_bytes)
        __builtin_prefetch(&units->value[units->sources.items[n]]);
}

/* Returns the longest length. */
static uint32_t try_matches(struct parser *parser, uint32_t i, const struct start *starts,
                            uint32_t count)
{
    const struct units *units = parser->units;
    uint32_t unit = parser->first + i;
    uint32_t typical = match_head(units->kind, NEAR_MATCH, TYPICAL_LENGTH);
    const struct start *best = starts;
    uint32_t longest = 0;

    for (const struct start *start = starts; start < starts + count; start++) {
        uint32_t source = unit_before(units, unit, start->from->token.distance);
        uint32_t length = source ? match_length(parser, i, source - 1) : 0;

        if (length)
            try_match(parser, i, start, source - 1, 1, length);
        else if (source)
            try_patch(parser, i, start, source - 1);
        longest = length > longest ? length : longest;
        if (start->from->price + start->head_prices[typical] <
            best->from->price + best->head_prices[typical])
            best = start;
    }
    for (uint32_t n = units->first_source[unit], shortest = 1; n < units->first_source[unit + 1];
         n++) {
        uint32_t source = units->sources.items[n];
        uint32_t length = match_length(parser, i, source);

        prefetch_source(parser, n + PREFETCH_LEAD);
        try_match(parser, i, best, source, shortest, length);
        shortest = length + 1;
        longest = length > longest ? length : longest;
    }
    return longest;
}

static const struct arrival *cheapest(const struct arrival *arrivals)
{
    const struct arrival *best = arrivals;

    for (const struct arrival *other = best + 1; other < arrivals + ARRIVAL_KINDS; other++)
        best = other->price < best->price ? other : best;
    return best;
}

/* Returns how many there are: at least one, since a literal always arrives. */
static uint32_t list_starts(const struct parser *parser, uint32_t i, struct start *starts)
{
    const struct arrival *here = parser->arrivals[i];
    uint32_t limit = cheapest(here)->price + HOPELESS;
    uint32_t count = 0;

    for (uint32_t kind = 0; kind < ARRIVAL_KINDS; kind++) {
        if (here[kind].price < limit)
            starts[count++] = (struct start){
                &here[kind], prices_in(parser->model, here[kind].context), (uint8_t)kind};
    }
    return count;
}

static void find_path(struct parser *parser)
{
    /* In a model of units the first context is the last block's, which is being parsed too. */
    uint16_t context =
        parser->is_bytes ? BYTE_CONTEXT : parser->model->forms[GENERAL_WIDE].after_match;

    for (uint32_t i = 0; i <= parser->count; i++) {
        for (uint32_t kind = 0; kind < ARRIVAL_KINDS; kind++)
            parser->arrivals[i][kind].price = NO_WAY;
    }
    parser->arrivals[0][TOKEN_LITERAL] =
        (struct arrival){.context = context, .token.distance = first_distance(parser->block)};
    for (uint32_t i = 0, resume = 0; i < parser->count; i++) {
        struct start starts[ARRIVAL_KINDS] = {0};
        uint32_t count = list_starts(parser, i, starts);

        try_literal(parser, i, starts, count);
        if (parser->names.count)
            try_name(parser, i, starts, count);
        if (i < resume)
            continue;
        /* Searching at every unit of a long match would take quadratic time. */
        uint32_t longest = try_matches(parser, i, starts, count);
        if (longest >= MAX_FOUND_LENGTH)
            resume =
                i + (parser->is_bytes ? longest - LONG_MATCH_SEARCH : longest / LONG_MATCH_SEARCH);
    }
}

static void take_path(const struct parser *parser, struct block *block)
{
    const struct arrival *arrival = cheapest(parser->arrivals[parser->count]);
    struct tokens *tokens = &block->tokens;

    block->price = arrival->price;
    tokens->count = 0;
    for (uint32_t end = parser->count; end; arrival = &parser->arrivals[end][arrival->previous]) {
        struct token token = arrival->token;

        token.distance = token.kind == TOKEN_NAME ? arrival->name : token.distance;
        tokens_add(tokens, token);
        end -= token.length;
        if (arrival->first_length) {
            tokens_add(tokens, (struct token){arrival->middle_kind, arrival->middle_form, 1, 0});
            tokens_add(tokens,
                       (struct token){TOKEN_MATCH, 0, arrival->first_length, token.distance});
            end -= 1U + arrival->first_length;
        }
    }
    for (uint32_t i = 0; i < tokens->count / 2; i++) {
        struct token early = tokens->items[tokens->count - 1 - i];

        tokens->items[tokens->count - 1 - i] = tokens->items[i];
        tokens->items[i] = early;
    }
}

void dense_parse(const struct model *model, struct block *block)
{
    struct parser parser = {
        .model = model,
        .units = model->units,
        .block = block,
        .is_bytes = model->units->kind == DENSE_UNIT_BYTE,
        .first = block->first_unit,
        .count = block->unit_count,
        .names = block->names,
        .arrivals = allocate(block->unit_count + 1, sizeof *parser.arrivals),
    };

    find_path(&parser);
    take_path(&parser, block);
    free(parser.arrivals);
}
