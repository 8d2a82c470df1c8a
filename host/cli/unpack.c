#include "host/cli/arguments.h"
#include "host/container/input.h"
#include "host/util/failure.h"

static bool unpack(const struct input *input, const struct arguments *arguments)
{
    const struct output outputs[] = {
        {.path = argument(arguments, "output"), .content = input->kernel.image},
        {.path = argument(arguments, "dtb"),
         .content = input->dtbs.size ? input->dtbs : input->fit_dtb},
    };

    if (!outputs[1].path)
        return file_write(outputs, 1);
    return input_check_dtbs(input) &&
           (outputs[1].content.size || failure("%s: it has no device tree", input->name)) &&
           file_write(outputs, 2);
}

static bool run(const struct arguments *arguments)
{
    struct input input = {0};
    bool done = input_load(&input, arguments->input, REFUSE_UNKNOWN) && unpack(&input, arguments);

    input_free(&input);
    return done;
}

static const struct command_option options[] = {
    {"output", "FILE", "the Image to write, or - for standard output"},
    {"dtb", "FILE", "also write the device trees, one after another"},
    {0},
};

const struct command unpack_command = {
    .name = "unpack",
    .synopsis = "INPUT -o IMAGE [--dtb FILE]",
    .summary = "Extract the uncompressed Image, and the device trees",
    .example = "piggy unpack uImage -o Image --dtb board.dtb",
    .options = options,
    .run = run,
};
