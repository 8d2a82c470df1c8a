/*
 * Finds where functions start, and the anchors that turn those positions into words of the data.
 * A kernel lists its functions several times over: for its symbols, for unwinding, for tracing.
 * Such a list is a long ascending run of words that, less some bias, often are targets of calls.
 */
#include <stdlib.h>

#include "host/codec/dense/encoder.h"

enum { MIN_RUN = 512, MAX_RUNS = 8, MAX_STEP = 1 << 24, MAX_LANDMARKS = 1 << 16 };
enum { VOTERS = 128, BALLOT_BITS = 24 };
/* An anchor must explain this many words, and this share of those it was found for. */
enum { MIN_HITS = 200, MIN_SHARE = 12 };
/* A tracing call lies within this many bytes of its function's start. */
enum { MAX_PROLOGUE = 24 };
/* A list of places inside functions hits fewer targets for its length: less than this of the best.
 */
static const double LEAST_HIT_RATIO = 0.6;
/* A column of one value seems to ascend, by its own positions. A true list takes longer steps. */
enum { LEAST_MEAN_STEP = 16 };
/* How far into a run of every other word a run of all words is looked for. */
enum { LOOK_AHEAD = 16 };
/* Alignment is given up only if more than 1 in this many places lack it. */
enum { STRAY_SHARE = 64 };
enum { SEEN_BITS = 16, NEIGHBOURHOOD = 1 << 16 };

/* Positions in the part. */
struct places {
    struct numbers list; /* ascending */
    uint8_t *has;
    uint32_t limit;
};

/* Every `stride`th unit of the words from `first` on, and how they would relate to positions. */
struct run {
    uint32_t first, stride, count;
    struct dense_anchor anchor;
    uint32_t hits;
};

DECLARE_LIST(runs, struct run);

static uint32_t word_of(const struct part *part, const struct run *run, uint32_t index)
{
    const struct units *units = &part->units[REGION_WORDS];
    uint32_t position = units->position[run->first + index * run->stride];

    return dense_place_of(run->anchor, dense_load(DENSE_UNIT_WORD, part->data + position),
                          position + 4);
}

static bool is_place(const struct places *places, uint32_t position)
{
    return position < places->limit && places->has[position];
}

static struct places places_new(const struct part *part)
{
    return (struct places){.has = allocate(part->size, 1), .limit = part->size};
}

/* A few stray places would cost all the others the bits that their alignment saves. */
static void list_places(struct places *places)
{
    uint32_t count[4] = {0};

    for (uint32_t at = 0; at < places->limit; at++)
        count[at % 4] += places->has[at];
    uint32_t few = count[0] / STRAY_SHARE;
    uint32_t step = count[1] + count[3] > few ? 1 : count[2] > few ? 2 : 4;
    for (uint32_t at = 0; at < places->limit; at += step) {
        if (places->has[at] && places->list.count < MAX_LANDMARKS)
            numbers_add(&places->list, at);
    }
}

static struct places find_call_targets(const struct part *part)
{
    struct places targets = places_new(part);

    for (const struct model *model = part->models; model < part->models + REGION_WORDS; model++) {
        for (uint32_t i = 0; i < model->units->count; i++) {
            if (dense_family_of(model->forms[model->units->form[i]].kind.operand) == DENSE_CALLS &&
                model->units->value[i] < part->size)
                targets.has[model->units->value[i]] = true;
        }
    }
    list_places(&targets);
    return targets;
}

static void count_hits(const struct part *part, struct run *run, const struct places *places)
{
    run->hits = 0;
    for (uint32_t i = 0; i < run->count; i++)
        run->hits += is_place(places, word_of(part, run, i));
}

/* Each of some words votes for every bias that would make it one of the places. */
static void elect_bias(const struct part *part, struct run *run, const struct places *places,
                       const uint32_t *voters)
{
    uint8_t *votes = allocate(1 << BALLOT_BITS, 1);
    uint32_t most = 0;
    uint32_t elected = 0;

    for (uint32_t voter = 0; voter < VOTERS; voter++) {
        uint32_t word = word_of(part, run, voters[voter]);

        for (uint32_t i = 0; i < places->list.count; i++) {
            uint32_t bias = word - places->list.items[i];

            if (++votes[bias % (1 << BALLOT_BITS)] > most) {
                most++;
                elected = bias;
            }
        }
    }
    run->anchor.bias += elected;
    count_hits(part, run, places);
    free(votes);
}

static void fit_anchor(const struct part *part, struct run *run, const struct places *places)
{
    struct run relative = *run;
    uint32_t voters[VOTERS];

    for (uint32_t i = 0; i < VOTERS; i++)
        voters[i] = run->count / VOTERS * i;
    relative.anchor.relative_mask = UINT32_MAX;
    elect_bias(part, run, places, voters);
    elect_bias(part, &relative, places, voters);
    if (relative.hits > run->hits)
        *run = relative;
}

static int most_hits_first(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;

    if (a->hits == b->hits && a->first == b->first)
        return (a->anchor.bias > b->anchor.bias) - (a->anchor.bias < b->anchor.bias);
    return by_falling_count(&(struct tally){a->first, a->hits}, &(struct tally){b->first, b->hits});
}

static void sort_runs(struct runs *runs)
{
    if (runs->count)
        qsort(runs->items, runs->count, sizeof(struct run), most_hits_first);
}

/* The run of words that ascend once their own positions are added. */
static struct run run_from(const struct part *part, uint32_t first, uint32_t stride)
{
    struct run run = {first, stride, 1, {0, UINT32_MAX}, 0};

    while (first + run.count * stride < part->units[REGION_WORDS].count &&
           word_of(part, &run, run.count) - word_of(part, &run, run.count - 1) < MAX_STEP)
        run.count++;
    return run;
}

/* The longest ones, of single words or of every other word. */
static struct runs find_runs(const struct part *part)
{
    struct runs runs = {0};

    for (uint32_t first = 0; first < part->units[REGION_WORDS].count; first++) {
        struct run run = run_from(part, first, 1);

        if (run.count < MIN_RUN)
            run = run_from(part, first, 2);
        /* Every other word of a run is a run, too, and may start sooner. */
        if (run.count < MIN_RUN ||
            (run.stride == 2 && run_from(part, first + LOOK_AHEAD, 1).count >= MIN_RUN))
            continue;
        if (word_of(part, &run, run.count - 1) - word_of(part, &run, 0) >
            LEAST_MEAN_STEP * run.count)
            runs_add(&runs, (struct run){first, run.stride, run.count, {0, 0}, run.count});
        first += (run.count - 1) * run.stride;
    }
    sort_runs(&runs);
    runs.count = smaller(runs.count, MAX_RUNS);
    return runs;
}

static void nominate(struct runs *nominees, const struct run *run, uint32_t judged)
{
    if (run->hits >= MIN_HITS && run->hits > judged / MIN_SHARE)
        runs_add(nominees, *run);
}

/* For pointers to functions, which lie among other words. Its voters are distinct pointers. */
static void nominate_link_address(const struct part *part, const struct places *landmarks,
                                  struct runs *nominees)
{
    const struct model *model = &part->models[REGION_WORDS];
    struct run all = {0, 1, model->units->count, {0, 0}, 0};
    uint32_t *seen = allocate(1 << SEEN_BITS, sizeof *seen);
    struct numbers pointers = {0};
    uint32_t voters[VOTERS];

    for (uint32_t i = 0, previous = 0; i < all.count; i++) {
        uint32_t value = model->units->value[i];
        uint32_t *slot = &seen[hash_of_word(value, SEEN_BITS)];

        /* Those that follow their neighbour closely may belong to a run. */
        if (value && *slot != value && value - previous > NEIGHBOURHOOD)
            numbers_add(&pointers, i);
        if (value)
            previous = *slot = value;
    }
    if (pointers.count >= VOTERS) {
        for (uint32_t i = 0; i < VOTERS; i++)
            voters[i] = pointers.items[pointers.count / VOTERS * i];
        elect_bias(part, &all, landmarks, voters);
        nominate(nominees, &all, pointers.count);
    }
    free(pointers.items);
    free(seen);
}

static void choose_anchors(struct part *part, struct runs runs, const struct places *landmarks)
{
    struct dense_anchor *anchors = part->landmarks.anchors;
    struct runs nominees = {0};
    uint32_t count = 1; /* the first, all zeros, is for calls */

    nominate_link_address(part, landmarks, &nominees);
    for (uint32_t i = 0; i < runs.count; i++) {
        for (uint32_t offset = 0; offset <= 2 * MAX_PROLOGUE; offset++) {
            struct run run = runs.items[i];

            run.anchor.bias += offset - MAX_PROLOGUE;
            count_hits(part, &run, landmarks);
            nominate(&nominees, &run, run.count);
        }
    }
    sort_runs(&nominees);
    for (uint32_t i = 0; i < nominees.count && count < DENSE_ANCHORS; i++) {
        uint32_t same = 0;

        anchors[count] = nominees.items[i].anchor;
        while (anchors[same].bias != anchors[count].bias ||
               anchors[same].relative_mask != anchors[count].relative_mask)
            same++;
        count += same == count;
    }
    free(nominees.items);
}

void dense_find_landmarks(struct part *part)
{
    struct places targets = find_call_targets(part);
    struct places landmarks = places_new(part);
    struct runs runs = find_runs(part);
    struct run *best = runs.items;

    for (uint32_t i = 0; i < runs.count; i++)
        fit_anchor(part, &best[i], &targets);
    sort_runs(&runs);
    for (const struct run *run = best; runs.count && run < best + runs.count; run++) {
        if (run->hits < run->count / MIN_SHARE ||
            (double)run->hits / run->count < LEAST_HIT_RATIO * best->hits / best->count)
            continue;
        for (uint32_t i = 0; i < run->count; i++) {
            if (word_of(part, run, i) < part->size)
                landmarks.has[word_of(part, run, i)] = true;
        }
    }
    list_places(&landmarks);
    if (landmarks.list.count)
        choose_anchors(part, runs, &landmarks);
    part->landmarks.list.values = landmarks.list.items;
    part->landmarks.list.count = landmarks.list.count;
    free(runs.items);
    free(targets.list.items);
    free(targets.has);
    free(landmarks.has);
}
