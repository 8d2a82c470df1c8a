#include "host/cli/arguments.h"
#include "host/container/input.h"
#include "host/util/failure.h"

struct request {
    const char *output_path, *dtb_path;
};

static bool unpack(const struct found_kernel *found, const struct request *request)
{
    const struct output outputs[] = {
        {.path = request->output_path, .content = found->kernel.image},
        {.path = request->dtb_path,
         .content = found->dtbs.size ? found->dtbs : found->container_dtbs},
    };

    if (!request->dtb_path)
        return file_write(outputs, 1);
    return input_check_dtbs(found) &&
           (outputs[1].content.size || failure("%s: it has no device tree", found->file_name)) &&
           file_write(outputs, 2);
}

static bool run(const char *input_path, void *request)
{
    struct warnings warnings = {0};
    struct input input = {0};
    bool done =
        input_load(&input, input_path, REFUSE_UNKNOWN, &warnings) && unpack(&input.found, request);

    warnings_finish(&warnings, done);
    input_free(&input);
    return done;
}

static const struct command_option options[] = {
    {"output", "FILE", "the Image to write, or - for standard output", read_text,
     offsetof(struct request, output_path)},
    {"dtb", "FILE", "also write the device trees, one after another", read_text,
     offsetof(struct request, dtb_path)},
    {0},
};

const struct command unpack_command = {
    .name = "unpack",
    .synopsis = "INPUT -o IMAGE [--dtb FILE]",
    .summary = "Extract the uncompressed Image, and the device trees",
    .example = "piggy unpack uImage -o Image --dtb board.dtb",
    .groups = (const struct option_group[]){{options, 0}, {0}},
    .request_size = sizeof(struct request),
    .run = run,
};
