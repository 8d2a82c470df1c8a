/* Chooses the cheapest literals and matches for a block, as a shortest path over its units. */
#include <stdlib.h>

#include "host/codec/dense/encoder.h"

enum { DISTANCE_PRECISION = 2, EXACT_BITS = 5 };
/* A long step in the list of names tends to pay off with the next ones. */
enum { MAX_PRICED_STEP = 64 };

/* The cheapest way found to a unit. */
struct arrival {
    uint32_t price;
    uint16_t length;  /* of the last token; 0 for a literal */
    uint8_t previous; /* the kind of arrival that the token starts from */
    bool is_name;
    uint32_t distance; /* of the last match, over the alignment */
    uint32_t name;     /* the index of the last one */
};

enum { BY_LITERAL, BY_MATCH, ARRIVAL_KINDS };

/* What a unit's symbols depend on, whatever the path. */
struct setting {
    uint16_t head_context[ARRIVAL_KINDS];
    uint8_t trace;
};

struct parser {
    const struct model *model;
    const struct units *units;
    bool is_bytes;
    uint32_t first, count;
    struct bytes names; /* those still ahead */
    struct setting *settings;
    struct arrival (*arrivals)[ARRIVAL_KINDS];
};

static struct setting setting_after(const struct parser *parser, uint32_t unit)
{
    const struct units *units = parser->units;

    if (parser->is_bytes) {
        uint32_t context = DENSE_MATCH_CONTEXTS + units->head[unit];

        return (struct setting){{(uint16_t)context, (uint16_t)(context + 256)}, 0};
    }
    const struct form *form = &parser->model->forms[units->form[unit]];
    uint32_t trace = dense_trace(form->register_rotation, form->register_mask, units->shape[unit]);
    uint32_t after_literal = parser->model->forms[units->head[unit]].first_head_context;
    uint32_t after_match = form->first_head_context + DENSE_REGISTERS;

    return (struct setting){{(uint16_t)(after_literal + trace), (uint16_t)(after_match + trace)},
                            (uint8_t)trace};
}

/* Returns how many there are. */
static uint32_t field_symbols(const struct parser *parser, uint32_t i, struct symbol symbols[2])
{
    if (parser->is_bytes)
        return 0;
    const struct form *form = &parser->model->forms[parser->units->head[parser->first + i]];
    uint32_t word = parser->units->shape[parser->first + i];
    uint32_t context = parser->settings[i].trace;

    for (uint32_t n = 0; n < form->field_count; n++) {
        const struct field *field = &form->fields[n];

        symbols[n].context = (uint16_t)(field->first_context + context);
        symbols[n].value = (uint16_t)((word & field->mask) >> field->shift);
        context = dense_second_context(word);
    }
    return form->field_count;
}

static uint32_t match_head(const struct parser *parser, uint32_t length, bool repeats)
{
    if (parser->is_bytes)
        return (repeats ? DENSE_BYTE_REPEAT : DENSE_BYTE_MATCH) + length - 1;
    return (repeats ? DENSE_HEAD_REPEAT : DENSE_HEAD_MATCH) + dense_distance_context(length);
}

static bool has_length_symbol(const struct parser *parser, uint32_t length)
{
    return !parser->is_bytes && length >= DENSE_SHORT_LENGTHS;
}

static uint32_t distance_symbol(uint32_t distance)
{
    return number_symbol(distance, distance < 1 << EXACT_BITS ? EXACT_BITS : DISTANCE_PRECISION);
}

static uint32_t distance_between(const struct units *units, uint32_t source, uint32_t unit)
{
    return (units->position[unit] - units->position[source]) >> units->kind;
}

/* The unit at `distance` before `unit`, plus one; or 0. */
static uint32_t unit_before(const struct units *units, uint32_t unit, uint32_t distance)
{
    uint32_t place = units->position[unit] >> units->kind;

    return distance > place ? 0 : units->index_at[place - distance];
}

static void try_literal(struct parser *parser, uint32_t i)
{
    const struct model *model = parser->model;
    uint32_t head = parser->units->head[parser->first + i];
    uint32_t price = parser->is_bytes ? 0 : parser->units->operand_price[parser->first + i].alone;
    struct symbol fields[2];

    for (uint32_t n = field_symbols(parser, i, fields); n-- > 0;)
        price += prices_in(model, fields[n].context)[fields[n].value];
    for (uint32_t kind = 0; kind < ARRIVAL_KINDS; kind++) {
        const struct arrival *from = &parser->arrivals[i][kind];
        struct arrival *to = &parser->arrivals[i + 1][BY_LITERAL];
        uint32_t total =
            from->price + price + prices_in(model, parser->settings[i].head_context[kind])[head];

        if (total < to->price)
            *to = (struct arrival){total, 0, (uint8_t)kind, false, from->distance, from->name};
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

/* Offers a match at each length up to `longest`. Bytes start at `shortest`, having no operands. */
static void try_match(struct parser *parser, uint32_t i, uint32_t kind, uint32_t source,
                      uint32_t shortest, uint32_t longest)
{
    const struct model *model = parser->model;
    const struct arrival *from = &parser->arrivals[i][kind];
    uint32_t unit = parser->first + i;
    uint32_t distance = distance_between(parser->units, source, unit);
    bool repeats = distance == from->distance;
    uint32_t symbol = distance_symbol(distance);
    const uint16_t *head_prices = prices_in(model, parser->settings[i].head_context[kind]);
    uint32_t base = from->price;

    for (uint32_t length = parser->is_bytes ? shortest : 1; length <= longest; length++) {
        struct arrival *to = &parser->arrivals[i + length][BY_MATCH];

        if (!parser->is_bytes)
            base += copied_operand_price(parser->units, source + length - 1, unit + length - 1);
        uint32_t price = base + head_prices[match_head(parser, length, repeats)];
        if (!repeats)
            price += prices_in(model, dense_distance_context(length))[symbol];
        if (has_length_symbol(parser, length))
            price += prices_in(model, DENSE_LENGTH_CONTEXT)[distance_symbol(length)];
        if (price < to->price)
            *to = (struct arrival){price, (uint16_t)length, (uint8_t)kind,
                                   false, distance,         from->name};
    }
}

static uint32_t name_step(uint32_t from, uint32_t to)
{
    return to < from ? from - to : to - from;
}

static void try_name(struct parser *parser, uint32_t i)
{
    const struct model *model = parser->model;
    struct name name = ITEMS(struct name, parser->names)[COUNT(struct name, parser->names) - 1];
    struct arrival *to = &parser->arrivals[i + name.length][BY_MATCH];

    if (name.position != parser->units->position[parser->first + i])
        return;
    parser->names.size -= sizeof name;
    for (uint32_t kind = 0; kind < ARRIVAL_KINDS; kind++) {
        const struct arrival *from = &parser->arrivals[i][kind];
        const uint16_t *head_prices = prices_in(model, parser->settings[i].head_context[kind]);
        uint32_t step = smaller(name_step(from->name, name.index), MAX_PRICED_STEP);
        uint32_t price = from->price + head_prices[DENSE_BYTE_NAME + (name.index < from->name)] +
                         prices_in(model, DENSE_NAME_CONTEXT)[distance_symbol(step)];

        if (price < to->price)
            *to = (struct arrival){price, (uint16_t)name.length, (uint8_t)kind,
                                   true,  from->distance,        name.index};
    }
}

/* Returns the longest length. */
static uint32_t try_matches(struct parser *parser, uint32_t i)
{
    const struct units *units = parser->units;
    const struct arrival *here = parser->arrivals[i];
    uint32_t unit = parser->first + i;
    uint32_t price[ARRIVAL_KINDS];
    uint32_t longest = 0;

    for (uint32_t kind = 0; kind < ARRIVAL_KINDS; kind++) {
        const uint16_t *prices = prices_in(parser->model, parser->settings[i].head_context[kind]);
        uint32_t source = unit_before(units, unit, here[kind].distance);

        price[kind] = here[kind].price + prices[match_head(parser, 3, false)];
        if (source && here[kind].price < here[!kind].price + 16 * BIT) {
            uint32_t length = match_length(parser, i, source - 1);

            try_match(parser, i, kind, source - 1, 1, length);
            longest = length > longest ? length : longest;
        }
    }
    for (uint32_t n = units->first_source[unit], shortest = 1; n < units->first_source[unit + 1];
         n++) {
        uint32_t source = ITEMS(uint32_t, units->sources)[n];
        uint32_t length = match_length(parser, i, source);

        try_match(parser, i, price[BY_MATCH] < price[BY_LITERAL], source, shortest, length);
        shortest = length + 1;
        longest = length > longest ? length : longest;
    }
    return longest;
}

static void find_path(struct parser *parser)
{
    for (uint32_t i = 0; i <= parser->count; i++) {
        for (uint32_t kind = 0; kind < ARRIVAL_KINDS; kind++)
            parser->arrivals[i][kind] = (struct arrival){.price = INT32_MAX, .distance = 1};
    }
    parser->arrivals[0][BY_LITERAL].price = 0;
    for (uint32_t i = 0, resume = 0; i < parser->count; i++) {
        try_literal(parser, i);
        if (parser->names.size)
            try_name(parser, i);
        if (i < resume)
            continue;
        /* Searching at every unit of a long match would take quadratic time. */
        uint32_t longest = try_matches(parser, i);
        if (longest >= MAX_FOUND_LENGTH)
            resume = i + (parser->is_bytes ? longest - 8 : longest / 8);
    }
}

static void put_token(const struct parser *parser, uint32_t i, const struct arrival *token,
                      struct bytes *symbols)
{
    uint32_t context = parser->settings[i].head_context[token->previous];
    const struct arrival *from = &parser->arrivals[i][token->previous];
    bool repeats = token->distance == from->distance;
    struct symbol fields[2];

    if (!token->length) {
        put_symbol(symbols, context, parser->units->head[parser->first + i]);
        bytes_append(symbols, fields, field_symbols(parser, i, fields) * sizeof *fields);
        return;
    }
    if (token->is_name) {
        uint32_t step = name_step(from->name, token->name);

        put_symbol(symbols, context, DENSE_BYTE_NAME + (token->name < from->name));
        put_number(symbols, DENSE_NAME_CONTEXT, distance_symbol(step), step);
        return;
    }
    put_symbol(symbols, context, match_head(parser, token->length, repeats));
    if (has_length_symbol(parser, token->length))
        put_number(symbols, DENSE_LENGTH_CONTEXT, distance_symbol(token->length), token->length);
    if (!repeats)
        put_number(symbols, dense_distance_context(token->length), distance_symbol(token->distance),
                   token->distance);
}

static uint32_t units_in(const struct arrival *token)
{
    return token->length ? token->length : 1;
}

static void put_sites(const struct parser *parser, uint32_t i, const struct arrival *token,
                      struct bytes *sites)
{
    uint32_t unit = parser->first + i;
    uint32_t source = token->length ? unit_before(parser->units, unit, token->distance) - 1 : unit;

    for (uint32_t n = 0; n < units_in(token); n++) {
        if (parser->units->form[unit + n] < DENSE_SITE_FORMS)
            APPEND(struct site, sites, unit + n, source + n);
    }
}

static void put_path(const struct parser *parser, struct block *block)
{
    struct arrival *path = allocate(parser->count, sizeof *path);
    const struct arrival *last = parser->arrivals[parser->count];
    uint32_t kind = last[BY_MATCH].price < last[BY_LITERAL].price;
    uint32_t steps = 0;

    block->price = last[kind].price;
    for (uint32_t end = parser->count; end; end -= units_in(&path[steps++])) {
        path[steps] = parser->arrivals[end][kind];
        kind = path[steps].previous;
    }
    block->tokens.size = block->sites.size = 0;
    for (uint32_t i = 0; steps-- > 0; i += units_in(&path[steps])) {
        put_token(parser, i, &path[steps], &block->tokens);
        if (!parser->is_bytes)
            put_sites(parser, i, &path[steps], &block->sites);
    }
    free(path);
}

void dense_parse(const struct model *model, struct block *block)
{
    const struct units *units = model->units;
    struct parser parser = {
        .model = model,
        .units = units,
        .is_bytes = units->kind == DENSE_UNIT_BYTE,
        .first = block->first_unit,
        .count = block->unit_count,
        .names = block->names,
        .settings = allocate(block->unit_count + 1, sizeof *parser.settings),
        .arrivals = allocate(block->unit_count + 1, sizeof *parser.arrivals),
    };

    uint16_t first_context =
        parser.is_bytes ? DENSE_MATCH_CONTEXTS : model->forms[DENSE_SITE_FORMS].first_head_context;

    parser.settings[0] = (struct setting){{first_context, first_context}, 0};
    for (uint32_t i = 0; i < parser.count; i++)
        parser.settings[i + 1] = setting_after(&parser, parser.first + i);
    find_path(&parser);
    put_path(&parser, block);
    free(parser.arrivals);
    free(parser.settings);
}
