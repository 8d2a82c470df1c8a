#include "host/estimate/cost.h"

#include <sys/param.h>

#include "host/estimate/ram.h"

/* A stream is taken to be no smaller than this share of what its model finds usual. */
#define LEAST_SHARE 0.9

static bool is_inside_stream(const struct layer *layer)
{
    while (layer->outer && layer->outer->container != &stream_container)
        layer = layer->outer;
    return layer->outer;
}

/* Then the time depends on a loader's decoder, of which we know nothing. */
static bool is_decoded_by_loader(const struct input *input)
{
    const struct found_kernel *found = &input->found;
    const struct layer *layer = &input->whole;

    while (layer && (layer->container != &stream_container ||
                     layer->data.data != found->payload.stream.data))
        layer = layer_following(layer, &input->whole);
    return !found->zimage || (layer && is_inside_stream(layer));
}

static const struct decoder_model *model_of(const struct input *input, const char *codec,
                                            const char *core)
{
    const struct found_kernel *found = &input->found;
    struct bytes name = {0};

    /* The decoders of earlier formats were other ones. */
    if (is_decoded_by_loader(input) ||
        (found->piggy && format_descriptor(found->piggy)->version != FORMAT_VERSION))
        return NULL;
    if (found->piggy)
        return cycles_find_model(codec, core);
    bytes_print(&name, "Linux %s", found->payload.codec);

    const struct decoder_model *model = cycles_find_model(bytes_text(name), core);
    bytes_free(&name);
    return model;
}

struct cost cost_of_input(const struct input *input, const char *codec, const struct survey *survey,
                          const struct board *board)
{
    struct payload payload = input->found.payload;
    struct cost cost = {.file_size = input->whole.data.size,
                        .stream_size = payload.stream.size,
                        .ram_size = ram_needed(&input->found),
                        .has_cycles = board->core && !payload.codec};
    const struct decoder_model *model =
        board->core && payload.codec ? model_of(input, codec, board->core) : NULL;

    if (model) {
        size_t stored_size = survey_stored_size(survey, payload.codec, payload.stream);

        cost.has_cycles = true;
        cost.cycles = cycles_estimate(model, survey_terms(survey, cost.stream_size, stored_size));
    }
    return cost;
}

/* No codec shrinks noise that does not repeat. */
size_t cost_least_stream(const char *codec, const struct survey *survey, size_t yardstick)
{
    const struct decoder_model *model = cycles_find_model(codec, cycles_core_name(0));
    size_t noise = MIN(survey->noise_size, yardstick);

    if (!model)
        return 0;
    return (size_t)(LEAST_SHARE *
                    ((double)noise + model->usual_ratio * (double)(yardstick - noise)));
}

/* At best, all noise is stored. */
struct cost cost_at_best(const char *codec, const struct survey *survey, size_t stream_size,
                         size_t other_size, const struct board *board)
{
    const struct decoder_model *model = cycles_find_model(codec, board->core);
    struct terms terms = survey_terms(survey, stream_size, survey->noise_size);

    return (struct cost){.file_size = stream_size + other_size,
                         .stream_size = stream_size,
                         .has_cycles = true,
                         .cycles = model ? cycles_estimate(model, terms) : 0};
}

double cost_read_time(const struct cost *cost, const struct board *board)
{
    return (double)cost->file_size * 1000 / board->read_speed;
}

double cost_decode_time(const struct cost *cost, const struct board *board)
{
    return cost->cycles / 1000 / board->megahertz;
}

double cost_time(const struct cost *cost, const struct board *board)
{
    return cost_read_time(cost, board) + cost_decode_time(cost, board);
}
