#include "host/codec/dense/table.h"

#include <stdlib.h>
#include <string.h>

#include "host/codec/dense/logarithm.h"

enum { MAX_LISTED_VALUES = 4096, PRICE_SEARCH_STEPS = 10, RARE = 64 };

/* Values by falling count, and the sum of the counts before each. */
struct ranking {
    const struct tally *values;
    double *mass_before;
    uint32_t count, listed;
};

static int by_value(const void *left, const void *right)
{
    return (int)((const struct tally *)left)->value - (int)((const struct tally *)right)->value;
}

static struct tally ranked(const struct tally *tally)
{
    return (struct tally){tally->value,
                          tally->count < RARE ? roughly(tally->count, 1) : tally->count};
}

/* Rare values of about equal count go in ascending order, which is cheap to describe. */
static int by_rank(const void *left, const void *right)
{
    struct tally a = ranked(left);
    struct tally b = ranked(right);

    return by_falling_count(&a, &b);
}

static double mass_of(const struct ranking *ranking, uint32_t first, uint32_t count)
{
    return ranking->mass_before[first + count] - ranking->mass_before[first];
}

/* How many of the commonest values are worth listing, if the others can escape. */
static uint32_t count_listed(const struct ranking *ranking, uint32_t listing_bits)
{
    double total = mass_of(ranking, 0, ranking->count);
    double saved = 0;
    double best_gain = ranking->count > MAX_LISTED_VALUES ? -INFINITY : 0;
    uint32_t best = ranking->count;
    uint32_t all_bits = 0;

    for (uint32_t i = 0; i < ranking->count; i++)
        all_bits |= ranking->values[i].value;
    for (uint32_t listed = ranking->count; listed-- > 0;) {
        double count = ranking->values[listed].count;
        double escaped = total - ranking->mass_before[listed];

        saved += listing_bits + count * log2_of(total / count);
        double gain =
            saved -
            escaped * (bit_length(all_bits) + fmin(log2_of(total / escaped), DENSE_CELL_BITS)) -
            fmax(0, total / DENSE_CELLS - escaped);
        if (listed <= MAX_LISTED_VALUES && gain > best_gain) {
            best_gain = gain;
            best = listed;
        }
    }
    return best;
}

static double cells_for(double mass, double cell_price)
{
    return fmin(fmax(1, round(mass / (cell_price * M_LN2))), DENSE_CELLS);
}

/* For each place in the ranking, the bits of the group that starts the cheapest cut of the rest. */
static void choose_cuts(const struct ranking *ranking, double cell_price, uint8_t *choice)
{
    double *cost = allocate(ranking->listed + 1, sizeof *cost);

    for (uint32_t first = ranking->listed; first-- > 0;) {
        double cells = cells_for(ranking->values[first].count, cell_price);

        cost[first] = cost[first + 1] + cells * cell_price -
                      (cells > 1 ? ranking->values[first].count * log2_of(cells) : 0);
        choice[first] = 0;
        /* The first value stands alone, so that some group can take the cells left over. */
        for (uint32_t bits = 1; first && bits <= DENSE_MAX_GROUP_BITS; bits++) {
            uint32_t count = smaller(1U << bits, ranking->listed - first);

            if (count <= 1U << (bits - 1))
                break;
            /* Values of a larger group lie closer together, and are cheaper to list. */
            double sum =
                (mass_of(ranking, first, count) - count) * bits + cell_price + cost[first + count];

            if (sum < cost[first]) {
                cost[first] = sum;
                choice[first] = (uint8_t)bits;
            }
        }
    }
    free(cost);
}

/* Cuts the values into groups as if a cell cost `cell_price` bits. Returns whether they fit. */
static bool cut_groups(struct table *table, const struct ranking *ranking, double cell_price)
{
    uint8_t *choice = allocate(ranking->listed + 1, 1);
    double cells = 0;

    choose_cuts(ranking, cell_price, choice);
    table->group_count = 0;
    for (uint32_t first = 0; first < ranking->count;) {
        struct group group = {.bits = choice[first], .first = first};

        group.is_escape = first == ranking->listed;
        group.count = group.is_escape ? ranking->count - first
                                      : smaller(1U << group.bits, ranking->listed - first);
        cells += group.bits ? 1 : cells_for(mass_of(ranking, first, group.count), cell_price);
        if (cells > DENSE_CELLS)
            break;
        table->groups[table->group_count++] = group;
        first += group.count;
    }
    free(choice);
    return cells <= DENSE_CELLS;
}

static void choose_groups(struct table *table, const struct ranking *ranking)
{
    double low = mass_of(ranking, 0, ranking->count) / DENSE_CELLS / 4;
    double high = 16 * low;

    while (!cut_groups(table, ranking, high))
        high *= 4;
    for (int step = 0; step < PRICE_SEARCH_STEPS; step++) {
        double middle = sqrt(low * high);

        if (cut_groups(table, ranking, middle))
            high = middle;
        else
            low = middle;
    }
    cut_groups(table, ranking, high);
}

static void share_cells(struct table *table, const double *mass)
{
    double gain[DENSE_CELLS] = {0};

    for (uint32_t i = 0; i < table->group_count; i++) {
        table->groups[i].cells = 1;
        gain[i] = table->groups[i].bits ? 0 : mass[i];
    }
    for (uint32_t given = table->group_count; given < DENSE_CELLS; given++) {
        uint32_t best = 0;

        for (uint32_t i = 1; i < table->group_count; i++)
            best = gain[i] > gain[best] ? i : best;
        double cells = ++table->groups[best].cells;
        gain[best] = mass[best] * log2_of((cells + 1) / cells);
    }
}

/* Low states are twice as likely as high ones, so the order of the cells refines their counts. */
static void spread_cells(struct table *table, const double *mass)
{
    uint8_t placed[DENSE_CELLS] = {0};

    for (uint32_t i = 0, slot = 0; i < table->group_count; slot += table->groups[i++].cells)
        table->groups[i].first_slot = (uint8_t)slot;
    for (uint32_t cell = 0; cell < DENSE_CELLS; cell++) {
        double most = 0;
        uint32_t best = 0;

        for (uint32_t i = 0; i < table->group_count; i++) {
            uint32_t cells = table->groups[i].cells;
            double flow = placed[i] < cells ? mass[i] * log2_of(1 + 1.0 / (cells + placed[i])) : 0;

            if (flow > most) {
                most = flow;
                best = i;
            }
        }
        table->group_of_cell[cell] = (uint8_t)best;
        table->cell_of_slot[table->groups[best].first_slot + placed[best]++] = (uint8_t)cell;
    }
}

static void assign_codes(struct table *table)
{
    table->code = allocate(SYMBOL_VALUES, sizeof *table->code);
    for (uint32_t i = 0; i < table->group_count; i++) {
        const struct group *group = &table->groups[i];
        struct tally *values = table->values + group->first;

        qsort(values, group->count, sizeof *values, by_value);
        for (uint32_t place = 0; place < group->count; place++)
            table->code[values[place].value] =
                (uint16_t)((group->is_escape ? 0 : place << DENSE_CELL_BITS) | i);
    }
}

void table_build(struct table *table, const struct tally *tallies, uint32_t count,
                 uint32_t listing_bits)
{
    static const struct tally only_zero = {0, 1};
    double mass[DENSE_CELLS] = {0};

    if (!count) {
        tallies = &only_zero;
        count = 1;
    }
    table->values = memcpy(allocate(count, sizeof *tallies), tallies, count * sizeof *tallies);
    qsort(table->values, count, sizeof *tallies, by_rank);
    struct ranking ranking = {table->values, allocate(count + 1, sizeof(double)), count, count};
    for (uint32_t i = 0; i < count; i++)
        ranking.mass_before[i + 1] = ranking.mass_before[i] + table->values[i].count;
    if (listing_bits)
        ranking.listed = count_listed(&ranking, listing_bits);
    choose_groups(table, &ranking);
    for (uint32_t i = 0; i < table->group_count; i++)
        mass[i] = mass_of(&ranking, table->groups[i].first, table->groups[i].count);
    share_cells(table, mass);
    spread_cells(table, mass);
    assign_codes(table);
    free(ranking.mass_before);
}

void table_free(struct table *table)
{
    free(table->values);
    free(table->code);
}
