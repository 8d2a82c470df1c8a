#include <stdio.h>
#include <unistd.h>

#include "host/cli/arguments.h"
#include "host/cli/pack_options.h"
#include "host/pack/repack.h"
#include "host/util/text.h"

struct request {
    const char *output_path;
    struct pack_request pack;
};

static void check_request(const struct pack_request *request)
{
    if (request->adds_efi_entry && request->drops_efi_entry)
        usage_error("--efi and --no-efi contradict each other");
    if (request->dtb_path && request->drops_dtbs)
        usage_error("--dtb and --no-dtb contradict each other");
}

static bool run(const char *input_path, void *fields)
{
    struct request *request = fields;
    const char *path = request->output_path;
    struct warnings warnings = {0};
    struct input input = {0};
    struct bytes content = {0};

    check_request(&request->pack);

    bool done = input_load(&input, input_path, request_strictness(&request->pack), &warnings) &&
                file_check_writable(path) && repack(&input, &request->pack, &warnings, &content) &&
                file_write(&(struct output){path, span_of(content), .durable = true}, 1);

    if (warnings_finish(&warnings, done) && isatty(STDERR_FILENO)) {
        text_print(stderr, path);
        fprintf(stderr, ": %zu bytes with %s; the input has %zu\n", content.size,
                request_codec(&request->pack)->name, input.file.content.size);
    }
    input_free(&input);
    bytes_free(&content);
    settings_request_free(&request->pack.settings);
    return done;
}

static const struct command_option options[] = {
    {"output", "FILE", "the image to write, or - for standard output", read_text,
     offsetof(struct request, output_path)},
    {0},
};

static const struct option_group groups[] = {
    {options, 0},
    {kernel_options, offsetof(struct request, pack)},
    {file_options, offsetof(struct request, pack)},
    {settings_options, offsetof(struct request, pack.settings)},
    {0},
};

const struct command pack_command = {
    .name = "pack",
    .synopsis = "INPUT -o OUTPUT [OPTION]...",
    .summary = "Compress a kernel into a bootable image",
    .example = "piggy pack vmlinuz -o zImage --codec lz4 --dtb board.dtb --max-size 8M",
    .groups = groups,
    .request_size = sizeof(struct request),
    .run = run,
};
