#include <stdio.h>

#include "host/cli/arguments.h"
#include "host/cli/pack_options.h"
#include "host/cli/report.h"
#include "host/pack/choose.h"

struct request {
    bool json;
    struct pack_request pack;
};

static void report_rounded(struct report *report, bool is_known, double value)
{
    if (is_known)
        report_number(report, NULL, (uint64_t)(value + 0.5), DECIMAL);
    else
        report_text(report, NULL, NULL);
}

static void report_row(struct report *report, const char *name, const struct cost *cost,
                       const struct board *board)
{
    report_text(report, NULL, name);
    report_number(report, NULL, cost->file_size, DECIMAL);
    report_optional(report, NULL, cost->ram_size, DECIMAL);
    report_rounded(report, cost->has_cycles, cost->cycles);
    report_rounded(report, board->core, board->core ? cost_read_time(cost, board) : 0);
    report_rounded(report, cost->has_cycles, board->core ? cost_decode_time(cost, board) : 0);
    report_rounded(report, cost->has_cycles, board->core ? cost_time(cost, board) : 0);
}

/* An image does not record its options, but the same options give the same stream. */
static const char *input_codec(const struct found_kernel *found, const struct trials *trials)
{
    for (size_t i = 0; found->piggy && i < trials->count; i++) {
        const struct trial *trial = &trials->list[i];

        if (trial->variant.codec->id == format_descriptor(found->piggy)->codec &&
            trial->cost.stream_size == found->payload.stream.size)
            return bytes_text(trial->name);
    }
    return found->payload.codec;
}

static void report_trials(struct report *report, const struct repack_job *job,
                          const struct trials *trials)
{
    static const struct column columns[] = {
        {"codec", -16}, {"size", 9},      {"ram_needed", 10}, {"cycles", 10},
        {"read_ms", 7}, {"decode_ms", 9}, {"total_ms", 8},    {0}};
    const struct found_kernel *found = &job->input->found;
    const struct board *board = &job->request.board;
    const struct trial *soonest = trials_soonest(trials, &job->request);
    const char *codec = input_codec(found, trials);
    struct survey survey =
        survey_image(found->kernel.image); /* with --kernel, the trials' differs */
    struct cost as_it_is = cost_of_input(job->input, codec, &survey, board);

    report_text(report, "file", job->input->name);
    report_text(report, "input_wrapper", found->piggy ? "piggy" : found->zimage ? "Linux" : "none");
    report_text(report, "input_codec", codec ? codec : "none");
    report_text(report, "soonest", soonest ? bytes_text(soonest->name) : NULL);
    report_text(report, "note",
                board->core ? "cycles and times are estimates, from a model of the core"
                            : "give --cpu, --mhz and --read-speed for estimates of the times");
    report_table(report, "choices", columns);
    report_row(report, "input", &as_it_is, board);
    for (size_t i = 0; i < trials->count; i++)
        if (trials->list[i].is_packed)
            report_row(report, bytes_text(trials->list[i].name), &trials->list[i].cost, board);
    report_table_end(report);
    report_end(report);
    survey_free(&survey);
}

/* Nothing is written, so nothing is lost. But pack keeps ROM data, which would go with the rest. */
static bool open_job(struct repack_job *job, const struct input *input, struct pack_request request,
                     struct warnings *warnings)
{
    const struct zimage *zimage = input->found.zimage;

    request.discards |= LOSS_SIGNATURE | LOSS_VENDOR_HEADER;
    if (!zimage || !zimage->rom_data.size)
        request.discards |= LOSS_OTHER_DATA;
    return repack_open(job, input, &request, warnings);
}

static bool run(const char *input_path, void *fields)
{
    struct request *request = fields;
    struct warnings warnings = {0};
    struct input input = {0};
    struct repack_job job = {0};
    struct trials trials = {0};

    check_pack_options(&request->pack);
    check_choice_options(&request->pack, "compare");

    bool done = input_load(&input, input_path, request_strictness(&request->pack), &warnings) &&
                open_job(&job, &input, request->pack, &warnings) &&
                trials_run_all(&trials, &job, &warnings);

    if (done)
        report_trials(&(struct report){.json = request->json}, &job, &trials);
    warnings_finish(&warnings, done);
    trials_free(&trials);
    repack_close(&job);
    input_free(&input);
    settings_request_free(&request->pack.settings);
    return done;
}

static const struct command_option options[] = {
    {"json", NULL, "print one JSON object, for scripts", read_flag, offsetof(struct request, json)},
    {0},
};

static const struct option_group groups[] = {
    {board_options, offsetof(struct request, pack.board)},
    {options, 0},
    {kernel_options, offsetof(struct request, pack)},
    {file_options, offsetof(struct request, pack)},
    {settings_options, offsetof(struct request, pack.settings)},
    {0},
};

const struct command compare_command = {
    .name = "compare",
    .synopsis = "INPUT [--cpu CORE --mhz N --read-speed N] [OPTION]...",
    .summary = "Show each codec's size and RAM, and estimate its boot time",
    .example = "piggy compare vmlinuz --cpu cortex-a9 --mhz 800 --read-speed 3M",
    .groups = groups,
    .request_size = sizeof(struct request),
    .run = run,
};
