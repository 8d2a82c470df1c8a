#include <stdio.h>
#include <unistd.h>

#include "host/cli/arguments.h"
#include "host/cli/pack_options.h"
#include "host/pack/choose.h"
#include "host/util/failure.h"
#include "host/util/text.h"

struct request {
    const char *output_path;
    struct pack_request pack;
};

static void check_request(const struct pack_request *request)
{
    check_pack_options(request);
    if (!request->chooses_codec) {
        if (request->board.core)
            usage_error("--cpu, --mhz and --read-speed need --codec auto");
        return;
    }
    check_choice_options(request, "--codec auto");
    if (!request->board.core)
        usage_error("--codec auto needs --cpu, --mhz and --read-speed");
    if (request->wants_smallest)
        usage_error("--codec auto and --smallest contradict each other");
}

static bool check_symbols_survive(const struct input *input, const char *input_path,
                                  const struct request *request)
{
    return !input->found.elf || input->found.piggy || request->pack.format != FORMAT_AS_INPUT ||
           !file_is_same(input_path, request->output_path) ||
           failure("%s: a repack in place would lose the ELF file's symbols; give another output, "
                   "or --format zimage",
                   input->name);
}

static void print_result(const char *path, size_t size, struct variant variant, size_t input_size)
{
    struct bytes name = {0};

    variant_describe(variant, &name);
    text_print(stderr, path);
    fprintf(stderr, ": %zu bytes with %s; the input has %zu\n", size, bytes_text(name), input_size);
    bytes_free(&name);
}

static bool run(const char *input_path, void *fields)
{
    struct request *request = fields;
    const char *path = request->output_path;
    struct warnings warnings = {0};
    struct input input = {0};
    struct repack_job job = {0};
    struct variant variant = {0};
    struct bytes content = {0};

    check_request(&request->pack);

    bool done = input_load(&input, input_path, request_strictness(&request->pack), &warnings) &&
                check_symbols_survive(&input, input_path, request) && file_check_writable(path) &&
                repack_open(&job, &input, &request->pack, &warnings) &&
                choose_and_repack(&job, &warnings, &variant, &content) &&
                file_write(&(struct output){path, span_of(content), .durable = true}, 1);

    if (warnings_finish(&warnings, done) && isatty(STDERR_FILENO))
        print_result(path, content.size, variant, input.file.content.size);
    repack_close(&job);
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
    {codec_or_auto_options, offsetof(struct request, pack)},
    {board_options, offsetof(struct request, pack.board)},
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
