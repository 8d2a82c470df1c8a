#include "host/pack/choose.h"

#include <math.h>
#include <stdlib.h>

#include "host/estimate/initramfs.h"
#include "host/util/failure.h"
#include "host/util/progress.h"

static bool fits(size_t size, const struct pack_request *request)
{
    return !request->max_size.known || size <= request->max_size.value;
}

static void add_trial(struct trials *trials, struct variant variant)
{
    struct trial *trial = &trials->list[trials->count++];

    trial->variant = variant;
    variant_describe(variant, &trial->name);
}

static void start_trials(struct trials *trials, const struct repack_job *job)
{
    size_t codec_count = 1;

    while (codecs[codec_count])
        codec_count++;
    *trials = (struct trials){.list = allocate(2 * codec_count, sizeof *trials->list),
                              .survey = survey_image(job->main_kernel.image)};
    for (size_t i = 0; i < codec_count; i++) {
        add_trial(trials, (struct variant){codecs[i], false});
        if (codecs[i]->encode_smallest)
            add_trial(trials, (struct variant){codecs[i], true});
    }
}

void trials_free(struct trials *trials)
{
    for (size_t i = 0; i < trials->count; i++) {
        bytes_free(&trials->list[i].name);
        bytes_free(&trials->list[i].stream);
        bytes_free(&trials->list[i].file);
        warnings_finish(&trials->list[i].warnings, false);
    }
    free(trials->list);
    survey_free(&trials->survey);
}

static struct trial *smallest_packed(const struct trials *trials)
{
    struct trial *best = NULL;

    for (struct trial *trial = trials->list; trial < trials->list + trials->count; trial++)
        if (trial->is_packed && (!best || trial->file.size < best->file.size))
            best = trial;
    return best;
}

static size_t container_size(const struct layer *whole)
{
    size_t size = whole->data.size;

    for (const struct layer *layer = whole; layer; layer = layer_following(layer, whole))
        if (layer->container == &zimage_container)
            size -= layer->data.size < size ? layer->data.size : size;
    return size;
}

/* The new file is read back, and so judged as it would be as an input. */
static void run_trial(struct trial *trial, const struct trials *trials,
                      const struct repack_job *job, struct warnings *warnings)
{
    struct input output = {.name = job->input->name};
    struct warnings ignored = {0};
    struct repack_job ready = *job;

    ready.request.ready_stream = span_of(trial->stream);
    trial->is_tried = true;
    trial->is_packed = repack(&ready, trial->variant, &trial->warnings, &trial->file) &&
                       input_parse(&output, span_of(trial->file), TAKE_AS_IMAGE, &ignored);
    if (trial->is_packed) {
        trial->cost =
            cost_of_input(&output, bytes_text(trial->name), &trials->survey, &job->request.board);
        trial->container_size = container_size(&output.whole);
    } else {
        warnings_add(warnings, "%s is left out: %s", bytes_text(trial->name), failure_text());
    }
    warnings_finish(&ignored, false);
    input_free(&output);
}

/* One encoder on each core: xz's could not use more. One that fails is left to its trial. */
static void encode_ahead(struct trials *trials, struct span image)
{
    progress_start("Compressing", (uint64_t)(trials->count - 1) * image.size);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < trials->count; i++) {
        struct trial *trial = &trials->list[i];

        if (!trial->is_tried && !variant_encode(trial->variant, image, &trial->stream))
            trial->stream.size = 0;
    }
    progress_end();
}

bool trials_run_all(struct trials *trials, const struct repack_job *job, struct warnings *warnings)
{
    start_trials(trials, job);

    /* A quick codec goes first, so that a fault in the options shows before the long work. */
    for (size_t i = 0; i < trials->count; i++)
        if (trials->list[i].variant.codec->id == CODEC_LZ4)
            run_trial(&trials->list[i], trials, job, warnings);
    if (smallest_packed(trials))
        encode_ahead(trials, job->main_kernel.image);
    for (size_t i = 0; i < trials->count; i++)
        if (!trials->list[i].is_tried)
            run_trial(&trials->list[i], trials, job, warnings);
    return smallest_packed(trials);
}

const struct trial *trials_soonest(const struct trials *trials, const struct pack_request *request)
{
    const struct board *board = &request->board;
    const struct trial *best = NULL;

    for (const struct trial *trial = trials->list; trial < trials->list + trials->count; trial++)
        if (trial->is_packed && trial->cost.has_cycles && fits(trial->file.size, request) &&
            (!best || cost_time(&trial->cost, board) < cost_time(&best->cost, board)))
            best = trial;
    return best;
}

/* Another variant of the codec, once it is packed, says more than the yardstick does. */
static size_t least_stream(const struct trials *trials, const struct trial *trial, size_t yardstick)
{
    enum { MOST_GAIN = 16 }; /* --smallest saves less than a sixteenth */

    for (const struct trial *other = trials->list; other < trials->list + trials->count; other++) {
        size_t size = other->cost.stream_size;

        if (other->is_packed && other->variant.codec == trial->variant.codec)
            return trial->variant.is_smallest ? size - size / MOST_GAIN : size;
    }
    return cost_least_stream(bytes_text(trial->name), &trials->survey, yardstick);
}

/*
 * Of the trials that may yet fit and beat the best so far, the one that may start soonest; or NULL.
 * While nothing fits, whatever may be the smallest is worth a try too: the error names that size.
 */
static struct trial *next_trial(const struct trials *trials, const struct pack_request *request,
                                size_t yardstick)
{
    const struct board *board = &request->board;
    const struct trial *best = trials_soonest(trials, request);
    const struct trial *smallest = smallest_packed(trials);
    struct trial *next = NULL, *last_resort = NULL;
    double time_to_beat = best ? cost_time(&best->cost, board) : INFINITY;
    size_t size_to_beat = smallest ? smallest->file.size : SIZE_MAX;

    for (struct trial *trial = trials->list; trial < trials->list + trials->count; trial++) {
        struct cost bound = cost_at_best(bytes_text(trial->name), &trials->survey,
                                         least_stream(trials, trial, yardstick),
                                         smallest ? smallest->container_size : 0, board);

        if (trial->is_tried)
            continue;
        if (fits(bound.file_size, request) && cost_time(&bound, board) < time_to_beat) {
            time_to_beat = cost_time(&bound, board);
            next = trial;
        }
        if (!best && bound.file_size < size_to_beat) {
            size_to_beat = bound.file_size;
            last_resort = trial;
        }
    }
    return next ? next : last_resort;
}

static bool repack_soonest(const struct repack_job *job, struct warnings *warnings,
                           struct variant *variant, struct bytes *out)
{
    size_t yardstick = survey_yardstick(job->main_kernel.image);
    struct trials trials;

    start_trials(&trials, job);
    for (struct trial *next; (next = next_trial(&trials, &job->request, yardstick));)
        run_trial(next, &trials, job, warnings);

    const struct trial *soonest = trials_soonest(&trials, &job->request);
    const struct trial *chosen = soonest ? soonest : smallest_packed(&trials);
    bool done = chosen;
    if (done) {
        *variant = chosen->variant;
        bytes_append(out, chosen->file.data, chosen->file.size);
        warnings_add_all(warnings, &chosen->warnings);
    }
    trials_free(&trials);
    return done;
}

/* Spends boot time on size before it gives up, be it on max_size or on the room in a ROM. */
static bool repack_as_named(const struct repack_job *job, struct warnings *warnings,
                            struct variant *variant, struct bytes *out)
{
    const struct pack_request *request = &job->request;
    struct variant smallest = {request_codec(request), true};
    struct bytes second = {0};

    *variant = request_variant(request);

    bool is_packed = repack(job, *variant, warnings, out);
    if ((is_packed && fits(out->size, request)) || variant->is_smallest ||
        !smallest.codec->encode_smallest || request->stream_path)
        return is_packed;

    bool done = repack(job, smallest, warnings, &second);
    if (done && (!is_packed || second.size < out->size)) {
        *variant = smallest;
        out->size = 0;
        bytes_append(out, second.data, second.size);
    }
    bytes_free(&second);
    return done;
}

static bool refuse_size(const struct pack_request *request, struct variant variant, size_t size,
                        struct bytes advice)
{
    struct bytes name = {0};

    variant_describe(variant, &name);
    failure("with %s, the %soutput has %zu bytes, %zu more than --max-size allows%s%s",
            bytes_text(name), request->chooses_codec ? "smallest " : "", size,
            size - request->max_size.value, advice.size ? "; " : "", bytes_text(advice));
    bytes_free(&name);
    return false;
}

bool choose_and_repack(const struct repack_job *job, struct warnings *warnings,
                       struct variant *variant, struct bytes *out)
{
    const struct pack_request *request = &job->request;
    struct bytes advice = {0};

    if (!(request->chooses_codec ? repack_soonest : repack_as_named)(job, warnings, variant, out))
        return false;
    if (!request->stream_path)
        initramfs_advise(job->main_kernel.image, *variant, &advice);
    if (advice.size)
        warnings_add(warnings, "%s", bytes_text(advice));

    bool done = fits(out->size, request) || refuse_size(request, *variant, out->size, advice);
    bytes_free(&advice);
    return done;
}
