#include "boot/trace.h"

#include <stdarg.h>
#include <string.h>

#include "boot/console.h"
#include "boot/report.h"
#include "boot/watchdog.h"
#include "lib/image/part.h"
#include "lib/params/text.h"

/* Where lines go: to either, or both. A text that is full is cut. */
struct output {
    struct uart *console;
    char *text;
    uint32_t length;
};

static void put(struct output *output, char character)
{
    if (output->console) {
        if (character == '\n')
            console_put(output->console, '\r');
        console_put(output->console, character);
        watchdog_feed();
    }
    if (output->text && output->length < TRACE_TEXT_SIZE - 1)
        output->text[output->length++] = character;
}

static void put_text(struct output *output, const char *text)
{
    while (*text)
        put(output, *text++);
}

static void put_decimal(struct output *output, uint32_t number)
{
    char text[sizeof "4294967295"], *first = &text[sizeof text - 1];

    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    put_text(output, first);
}

/* Knows %s, %u, and %x for eight digits. A line's start is marked by >. */
static void say(struct output *output, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (*format == '>') {
        put_text(output, "trace ");
        format++;
    }
    for (; *format; format++) {
        char digits[HEX_DIGITS + 1] = "";

        if (*format != '%') {
            put(output, *format);
        } else if (*++format == 's') {
            put_text(output, va_arg(arguments, const char *));
        } else if (*format == 'u') {
            put_decimal(output, va_arg(arguments, uint32_t));
        } else {
            text_put_hex(digits, va_arg(arguments, uint32_t), 'a');
            put_text(output, digits);
        }
    }
    va_end(arguments);
}

static void say_range(struct output *output, const char *name, struct range range)
{
    if (!range_is_empty(range))
        say(output, ">%s: %x-%x\n", name, range.start, range.end);
}

static void say_core(struct output *output, const struct cpu *cpu)
{
    static const char families[][8] = {
        [FAMILY_UNKNOWN] = "unknown", [FAMILY_V4] = "v4",         [FAMILY_TI925] = "ti925",
        [FAMILY_XSCALE] = "xscale",   [FAMILY_ARM926] = "arm926", [FAMILY_FA526] = "fa526",
        [FAMILY_V6] = "v6",           [FAMILY_V7] = "v7"};

    say(output, ">core: %x, family %s, %s mode, control %x\n", cpu_id(), families[cpu->family],
        cpu->entered_in_hyp ? "hyp" : "svc", cpu->loader_control);
}

static void say_start(struct output *output, const struct boot *boot)
{
    static const char objects[][8] = {
        [OBJECT_PARAMS] = "params", [OBJECT_INITRD] = "initrd", [OBJECT_PAYLOAD] = "payload"};
    const struct layout *layout = &boot->layout;
    const struct plan *plan = &boot->plan;

    say(output, ">version: %s\n", format_packer_name(&piggy_data));
    say_core(output, &boot->cpu);
    for (uint32_t i = 0; i < layout->ram.count; i++)
        say_range(output, layout->has_map ? "ram" : "assumed ram", layout->ram.ranges[i]);
    say_range(output, "stub", layout->stub);
    for (int object = 0; object < OBJECT_COUNT; object++)
        say_range(output, objects[object], layout->objects[object]);
    say_range(output, "kernel", layout_kernel(layout));
    if (plan->first_work_area.start != plan->work_area.start)
        say_range(output, "first work area", plan->first_work_area);
    say_range(output, "work area", plan->work_area);
    say_range(output, "workspace", plan->workspace);
    for (const struct move *move = plan->moves; move < plan->moves + plan->move_count; move++)
        say(output, ">move: %s %x-%x to %x\n", objects[move->object], move->from.start,
            move->from.end, move->to);
}

static void say_features(struct output *output, uint32_t features)
{
    /* In the order of the bits of lib/cpu_features.h. */
    static const char names[][16] = {"v5", "unaligned", "v7", "neon", "preload", "one-cache-level"};

    say(output, ">features:%s", features ? "" : " none");
    for (unsigned i = 0; i < sizeof names / sizeof *names; i++) {
        if (features >> i & 1)
            say(output, " %s", names[i]);
    }
    put(output, '\n');
}

static void say_times(struct output *output, const struct trace *trace)
{
    static const char steps[][8] = {[STEP_PLAN] = "plan",
                                    [STEP_ENTER_WORK_AREA] = "enter",
                                    [STEP_MOVE] = "move",
                                    [STEP_DECODE] = "decode",
                                    [STEP_CLEAN] = "clean"};
    uint32_t per_ms = clock_frequency(&trace->clock) / 1000;
    const char *unit = per_ms                                     ? "us"
                       : trace->clock.kind == CLOCK_GENERIC_TIMER ? "ticks"
                                                                  : "cycles";

    if (!trace->ticks[STEP_DECODE]) {
        say(output, ">time: no clock runs\n");
        return;
    }
    for (int step = 0; step < BOOT_STEP_COUNT; step++) {
        uint32_t time = trace->ticks[step];

        /* A 32-bit frequency keeps the second product within 32 bits. */
        if (per_ms)
            time = time / per_ms * 1000 + time % per_ms * 1000 / per_ms;
        say(output, ">time: %s %u %s\n", steps[step], time, unit);
    }
}

/* Reads RAM itself, so a line that a cache has kept back shows. */
static bool image_is_in_ram(struct range image)
{
    struct checksum expected;
    struct checksum_pass pass;

    memcpy(&expected, (const uint8_t *)&stub_header + piggy_data.overlay_offset - sizeof expected,
           sizeof expected);
    checksum_start(&pass, pointer_to(image.start), range_size(image), 0);
    watchdog_sum(&pass);

    struct checksum sum = checksum_finish(&pass);
    return checksum_equal(&sum, &expected);
}

PART(trace) void trace_start(struct boot *boot)
{
    clock_start(&boot->trace.clock, &boot->cpu);
    boot->trace.step_start = clock_read(&boot->trace.clock);
}

PART(trace) void trace_step(struct boot *boot, enum boot_step step)
{
    struct trace *trace = &boot->trace;
    uint32_t now = clock_read(&trace->clock);

    trace->ticks[step] += now - trace->step_start;
    trace->step_start = now;
    trace->features |= boot->cpu.features;
}

PART(trace) void trace_plan(struct boot *boot)
{
    trace_step(boot, STEP_PLAN);
    report_find_console(boot);
    say_start(&(struct output){.console = &boot->console}, boot);
    boot->trace.step_start = clock_read(&boot->trace.clock); /* printing is part of no step */
}

PART(trace) void trace_finish(struct boot *boot)
{
    trace_step(boot, STEP_CLEAN);

    const struct params *params = &boot->handover.params;
    struct range image = range_at(boot->layout.zreladdr, piggy_data.image_size);
    char text[TRACE_TEXT_SIZE];
    struct output output = {.text = text};

    say_start(&output, boot);
    output.console = &boot->console;
    say_features(&output, boot->trace.features);
    say_times(&output, &boot->trace);
    clock_hand_back(&boot->trace.clock);
    if (!image_is_in_ram(image))
        report_failure("Image %08x-%08x is wrong in RAM with the caches off", image.start,
                       image.end);
    say(&output, ">image: right in RAM with the caches off\n");
    text[output.length] = '\0';
    if (params->kind == PARAMS_TREE && format_traces_into_tree(&piggy_data) &&
        !tree_add_note(params, "piggy,trace", text))
        say(&output, ">tree: too large to hold this\n");
    watchdog_feed();
}
