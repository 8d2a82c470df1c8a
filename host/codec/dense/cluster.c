/* Lets contexts with like symbols share a table, by k-means, and prices symbols by the tables. */
#include <stdlib.h>
#include <string.h>

#include "host/codec/dense/encoder.h"
#include "host/codec/dense/logarithm.h"

enum { MAX_CLUSTERS = 96, LANES = 8, ROUNDS = 4 };

struct context {
    uint32_t index; /* in the model's map */
    uint32_t total; /* of its tallies */
    uint32_t cluster;
    struct tally *tallies, *end; /* values are places in the stream's vocabulary */
    float least_bits;            /* with a table of its own */
    float bits;                  /* in its cluster */
};

struct clustering {
    struct context *contexts;
    uint32_t context_count;
    uint32_t cluster_count;
    uint32_t word_count;
    float least_table_bits;
    uint16_t word[SYMBOL_VALUES]; /* the vocabulary */
    float share[SYMBOL_VALUES];   /* of each word in the stream */
    uint32_t (*counts)[MAX_CLUSTERS];
    float (*bits)[MAX_CLUSTERS];
    uint32_t totals[MAX_CLUSTERS];
    float table_bits[MAX_CLUSTERS]; /* to describe it, and for its room in the cache */
    float worth[MAX_CLUSTERS];      /* bits lost if its contexts had to go elsewhere */
};

/* As if each table had seen this many more symbols, drawn from its whole stream. */
static const float PRIOR_WEIGHT = 8;
/* Taken from each count, so that a rare word pays for its place in the table. */
static const float DISCOUNT = 0.7F;
/* To describe a word of a table, and a change of table in a map. */
static const float WORD_BITS = 2;
static const float CHANGE_BITS = 7;
/* What a value that no table has yet costs, beyond the price of one that was seen once. */
static const float UNSEEN_SYMBOL_BITS = 8;
static const float UNSEEN_NUMBER_BITS = 2;

/* Sorts the values of a model's symbols by context: those of n start at first[n]. */
static uint16_t *sort_symbols(const struct part *part, const struct model *model, uint32_t *first)
{
    uint16_t *values = NULL;

    for (int placing = 0; placing < 2; placing++) {
        for (const struct block *block = part->blocks; block < part->blocks + part->block_count;
             block++) {
            for (uint32_t n = 0; block->region == model->region && n < block->symbols.count; n++) {
                struct symbol symbol = block->symbols.items[n];

                if (symbol.context < RAW_BITS && placing)
                    values[--first[symbol.context]] = symbol.value;
                else if (symbol.context < RAW_BITS)
                    first[symbol.context]++;
            }
        }
        if (!placing) {
            for (uint32_t n = 0; n < model->context_count; n++)
                first[n + 1] += first[n];
            values = allocate(first[model->context_count] + 1, sizeof *values);
        }
    }
    return values;
}

static void tally_contexts(struct clustering *all, const struct model *model, uint32_t stream,
                           const uint16_t *values, const uint32_t *first, struct tally *room)
{
    uint32_t *place = allocate(SYMBOL_VALUES, sizeof *place);
    struct tally **latest = allocate(SYMBOL_VALUES, sizeof(struct tally *));
    uint32_t total = 0;

    for (uint32_t index = 0; index < model->context_count; index++) {
        if (model->stream_of[index] != stream || first[index] == first[index + 1])
            continue;
        struct context *context = &all->contexts[all->context_count++];
        *context = (struct context){
            .index = index, .total = first[index + 1] - first[index], .tallies = room};
        for (uint32_t n = first[index]; n < first[index + 1]; n++) {
            uint16_t value = values[n];

            if (!latest[value]) {
                place[value] = all->word_count;
                all->share[all->word_count] = 0;
                all->word[all->word_count++] = value;
            }
            if (!latest[value] || latest[value] < context->tallies) {
                latest[value] = room++;
                *latest[value] = (struct tally){place[value], 0};
            }
            latest[value]->count++;
        }
        context->end = room;
        for (const struct tally *tally = context->tallies; tally < room; tally++) {
            all->share[tally->value] += (float)tally->count;
            context->least_bits +=
                (float)tally->count * log2_of_float((float)context->total / (float)tally->count) +
                4;
        }
        total += context->total;
    }
    for (uint32_t word = 0; word < all->word_count; word++)
        all->share[word] /= (float)total;
    free(latest);
    free(place);
}

/* Prices the words of clusters from `first` on by their counts. */
static void price_clusters(struct clustering *all, uint32_t first)
{
    float total_bits[MAX_CLUSTERS];

    for (uint32_t k = first; k < all->cluster_count; k++) {
        total_bits[k] = log2_of_float((float)all->totals[k] + PRIOR_WEIGHT);
        all->table_bits[k] = all->least_table_bits;
    }
    for (uint32_t word = 0; word < all->word_count; word++) {
        float prior = all->share[word] * PRIOR_WEIGHT;
        float absent = log2_of_float(prior);

        for (uint32_t k = first; k < all->cluster_count; k++) {
            float count = (float)all->counts[word][k];

            all->bits[word][k] =
                total_bits[k] -
                (count > 0 ? log2_of_float(count - DISCOUNT + prior) : fmaxf(absent, -8));
            all->table_bits[k] += count > 0 ? WORD_BITS : 0;
        }
    }
}

static void add_to_cluster(struct clustering *all, const struct context *context, uint32_t cluster)
{
    all->totals[cluster] += context->total;
    for (const struct tally *tally = context->tallies; tally < context->end; tally++)
        all->counts[tally->value][cluster] += tally->count;
}

/* Starts clusters at the contexts that are served worst. */
static void seed_clusters(struct clustering *all, uint32_t most)
{
    for (uint32_t i = 0; i < all->context_count; i++)
        add_to_cluster(all, &all->contexts[i], 0);
    for (all->cluster_count = 1;; all->cluster_count++) {
        uint32_t k = all->cluster_count - 1;
        const struct context *worst = all->contexts;

        price_clusters(all, k);
        for (struct context *context = all->contexts; context < all->contexts + all->context_count;
             context++) {
            float bits = 0;

            for (const struct tally *tally = context->tallies; tally < context->end; tally++)
                bits += (float)tally->count * all->bits[tally->value][k];
            if (!k || bits < context->bits) {
                context->bits = bits;
                context->cluster = k;
            }
            if (context->bits - context->least_bits > worst->bits - worst->least_bits)
                worst = context;
        }
        if (all->cluster_count == most || worst->bits - worst->least_bits < all->table_bits[0] / 16)
            return;
        add_to_cluster(all, worst, k + 1);
    }
}

/* Counts the clusters anew, without the empty ones. */
static void recount(struct clustering *all)
{
    uint32_t renamed[MAX_CLUSTERS] = {0};

    memset(all->counts, 0, all->word_count * sizeof *all->counts);
    memset(all->totals, 0, sizeof all->totals);
    all->cluster_count = 0;
    for (struct context *context = all->contexts; context < all->contexts + all->context_count;
         context++) {
        if (!renamed[context->cluster])
            renamed[context->cluster] = ++all->cluster_count;
        context->cluster = renamed[context->cluster] - 1;
        add_to_cluster(all, context, context->cluster);
    }
    price_clusters(all, 0);
}

/* Moves each context to its best cluster among those that are not `closed`. */
static void reassign(struct clustering *all, const bool *closed)
{
    uint32_t previous = 0;

    memset(all->worth, 0, sizeof all->worth);
    for (struct context *context = all->contexts; context < all->contexts + all->context_count;
         context++) {
        float bits[MAX_CLUSTERS] = {0};
        float least = INFINITY;
        float second = INFINITY;

        for (const struct tally *tally = context->tallies; tally < context->end; tally++) {
            for (uint32_t k = 0; k < all->cluster_count; k += LANES) {
                for (uint32_t lane = 0; lane < LANES; lane++)
                    bits[k + lane] += (float)tally->count * all->bits[tally->value][k + lane];
            }
        }
        bits[previous] -= CHANGE_BITS;
        for (uint32_t k = 0; k < all->cluster_count; k++) {
            if (closed[k] || bits[k] >= second)
                continue;
            second = fmaxf(least, bits[k]);
            if (bits[k] < least) {
                least = bits[k];
                context->cluster = k;
            }
        }
        previous = context->cluster;
        all->worth[previous] += second - least;
    }
}

static void refine_clusters(struct clustering *all)
{
    for (int round = 0; round < ROUNDS; round++) {
        bool closed[MAX_CLUSTERS] = {false};
        uint32_t closing = 0;

        recount(all);
        reassign(all, closed);
        /* Not too many at once: two clusters may each be idle only while the other is there. */
        for (; round && closing < (all->cluster_count + 2) / 4; closing++) {
            uint32_t idlest = 0;

            for (uint32_t k = 1; k < all->cluster_count; k++) {
                if (all->worth[k] - all->table_bits[k] <
                    all->worth[idlest] - all->table_bits[idlest])
                    idlest = k;
            }
            if (all->worth[idlest] > all->table_bits[idlest])
                break;
            closed[idlest] = true;
            all->worth[idlest] = INFINITY;
        }
        if (closing)
            reassign(all, closed);
    }
    recount(all);
}

static void adopt_clusters(struct model *model, uint32_t stream, const struct clustering *all)
{
    const struct context *next = all->contexts;
    uint32_t cluster = 0;

    /* An unused context gets its neighbour's table, which is cheapest to describe. */
    for (uint32_t index = 0; index < model->context_count; index++) {
        if (next < all->contexts + all->context_count && next->index == index)
            cluster = next++->cluster;
        if (model->stream_of[index] == stream)
            model->map[index] = (uint8_t)(model->first_table[stream] + cluster);
    }
    uint16_t *surcharges = allocate(SYMBOL_VALUES, sizeof *surcharges);
    for (uint32_t value = 0; value < SYMBOL_VALUES; value++)
        surcharges[value] = (uint16_t)dense_surcharge(model, stream, value);
    for (uint32_t k = 0; k < all->cluster_count; k++) {
        struct tallies *tallies = &model->tallies[model->first_table[stream] + k];
        uint16_t *prices = model->prices[model->first_table[stream] + k];
        uint16_t unseen =
            (uint16_t)((log2_of_float((float)all->totals[k] + 256) +
                        (stream >= STREAM_LENGTHS ? UNSEEN_NUMBER_BITS : UNSEEN_SYMBOL_BITS)) *
                       BIT);

        for (uint32_t value = 0; value < SYMBOL_VALUES; value++)
            prices[value] = surcharges[value] + unseen;
        tallies->count = 0;
        for (uint32_t word = 0; word < all->word_count; word++) {
            uint32_t value = all->word[word];

            prices[value] = surcharges[value] + (uint16_t)(all->bits[word][k] * BIT + 1);
            if (all->counts[word][k])
                tallies_add(tallies, (struct tally){value, all->counts[word][k]});
        }
    }
    free(surcharges);
}

static uint32_t most_clusters(const struct model *model, uint32_t stream)
{
    /* They add up to no more than DENSE_MAX_TABLES. */
    static const uint8_t most[STREAMS] = {72, 3, 80, 56, 1, 7, 1, 12, 8, 3, 10, 2};

    return model->units->kind == DENSE_UNIT_BYTE && stream == STREAM_HEADS ? MAX_CLUSTERS
                                                                           : most[stream];
}

void dense_fit_tables(const struct part *part, struct model *model)
{
    uint32_t *first = allocate(model->context_count + 1, sizeof *first);
    uint16_t *values = sort_symbols(part, model, first);
    struct tally *room = allocate(first[model->context_count] + 1, sizeof *room);
    struct clustering *all = allocate(1, sizeof *all);

    all->contexts = allocate(model->context_count, sizeof *all->contexts);
    for (uint32_t stream = 0; stream < STREAMS; stream++) {
        model->first_table[stream + 1] = model->first_table[stream];
        if (!model->units->count || !memchr(model->stream_of, (int)stream, model->context_count))
            continue;
        all->least_table_bits =
            (float)(is_field_stream(stream) ? model->tuning.table_bits : model->tuning.queue_bits);
        all->context_count = all->word_count = 0;
        memset(all->totals, 0, sizeof all->totals);
        tally_contexts(all, model, stream, values, first, room);
        all->counts = allocate(all->word_count + 1, sizeof *all->counts);
        all->bits = allocate(all->word_count + 1, sizeof *all->bits);
        all->cluster_count = 1;
        if (all->context_count) {
            seed_clusters(all, 1 + ((most_clusters(model, stream) - 1) >> part->thrift));
            refine_clusters(all);
        }
        adopt_clusters(model, stream, all);
        model->first_table[stream + 1] += all->cluster_count;
        free(all->bits);
        free(all->counts);
    }
    free(all->contexts);
    free(all);
    free(room);
    free(values);
    free(first);
}
