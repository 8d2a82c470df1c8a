#include "host/cli/arguments.h"
#include "host/container/input.h"
#include "host/container/piggy.h"
#include "host/util/failure.h"
#include "host/util/text.h"

/* Loading has checked the sums of the containers, and decoded the kernel. */
static bool verify(const struct input *input)
{
    if (!input_check_dtbs(input))
        return false;
    if (input->own && !own_check_rest(input->own, input->kernel.image))
        return failure("%s: %s", input->name, failure_text());

    if (!input->has_checksum)
        text_print_message("warning: ", "it has no checksum, so damage may not show");
    if (input->has_unchecked_signature)
        text_print_message("warning: ", "its signature or unknown hash was not checked");
    text_print(stdout, input->name);
    for (size_t i = 0; i < input_layer_count(input); i++)
        printf("%s%s", i ? ", " : ": OK (", input_layer(input, i)->kind);
    puts(")");
    return true;
}

static bool run(const struct arguments *arguments)
{
    struct input input = {0};
    bool sound = input_load(&input, arguments->input, REFUSE_UNKNOWN) && verify(&input);

    input_free(&input);
    return sound;
}

static const struct command_option options[] = {{0}};

const struct command verify_command = {
    .name = "verify",
    .synopsis = "INPUT",
    .summary = "Check every checksum, and decode the kernel",
    .example = "piggy verify zImage",
    .options = options,
    .run = run,
};
