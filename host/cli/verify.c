#include "host/cli/arguments.h"
#include "host/container/input.h"
#include "host/container/piggy.h"
#include "host/util/failure.h"
#include "host/util/text.h"

/* Loading has checked the sums of the containers, and decoded the kernel. */
static bool verify(const struct input *input)
{
    const struct found_kernel *found = &input->found;
    const struct layer *first = input->whole.first_inner;

    if (!input_check_dtbs(found))
        return false;
    if (found->piggy && !piggy_check_rest(found->piggy, found->kernel.image))
        return failure("%s: %s", input->name, failure_text());

    if (!found->has_checksum)
        text_print_message("warning: ", "it has no checksum, so damage may not show");
    if (found->has_unchecked_signature)
        text_print_message("warning: ", "its signature or unknown hash was not checked");
    text_print(stdout, input->name);
    for (const struct layer *layer = first; layer; layer = layer_following(layer))
        printf("%s%s", layer == first ? ": OK (" : ", ", layer->kind);
    puts(")");
    return true;
}

static bool run(const char *input_path, void *request)
{
    struct warnings warnings = {0};
    struct input input = {0};
    bool sound = input_load(&input, input_path, REFUSE_UNKNOWN, &warnings) && verify(&input);

    (void)request;
    warnings_finish(&warnings, false);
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
