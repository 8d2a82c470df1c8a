#include "host/cli/arguments.h"
#include "host/container/input.h"
#include "host/container/piggy.h"
#include "host/util/failure.h"
#include "host/util/text.h"

/* Loading has checked the sums of the containers, and decoded the kernel. */
static bool verify_kernel(const struct found_kernel *found)
{
    return input_check_dtbs(found) &&
           (!found->piggy || piggy_check_rest(found->piggy, found->kernel.image, found->dtbs) ||
            failure("%s: %s", found->file_name, failure_text()));
}

static bool verify_layer(const struct layer *layer, struct warnings *warnings)
{
    struct bytes text = {0};

    if (layer->is_unchecked) {
        layer_describe(layer, &text);
        warnings_add(warnings, "%s was not checked", bytes_text(text));
        bytes_free(&text);
    }
    if (layer->refusal)
        return failure("%s", layer->refusal);
    return layer->container != &image_container || verify_kernel(layer->details);
}

static bool verify(const struct input *input, struct warnings *warnings)
{
    const struct layer *whole = &input->whole, *first = whole->first_inner;

    for (const struct layer *layer = first; layer; layer = layer_following(layer, whole))
        if (!verify_layer(layer, warnings))
            return false;
    if (!input->found.has_checksum)
        warnings_add(warnings, "it has no checksum, so damage may not show");
    text_print(stdout, input->name);
    for (const struct layer *layer = first; layer; layer = layer_following(layer, whole))
        printf("%s%s", layer == first ? ": OK (" : ", ", layer->kind);
    puts(")");
    return true;
}

static bool run(const char *input_path, void *request)
{
    struct warnings warnings = {0};
    struct input input = {0};
    bool sound =
        input_load(&input, input_path, REFUSE_UNKNOWN, &warnings) && verify(&input, &warnings);

    (void)request;
    warnings_finish(&warnings, sound);
    input_free(&input);
    return sound;
}

const struct command verify_command = {
    .name = "verify",
    .synopsis = "INPUT",
    .summary = "Check every checksum, and decode the kernel",
    .example = "piggy verify zImage",
    .groups = (const struct option_group[]){{0}},
    .run = run,
};
