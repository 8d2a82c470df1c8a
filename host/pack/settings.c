#include "host/pack/settings.h"

#include <stdlib.h>
#include <string.h>

#include "host/util/failure.h"

enum { CMDLINE_FLAGS = FLAG_IGNORE_LOADER_CMDLINE | FLAG_CMDLINE_IS_FALLBACK };

static const struct {
    const char *name;
    uint32_t flags;
} cmdline_sources[] = {
    {"packed", FLAG_IGNORE_LOADER_CMDLINE}, {"loader", FLAG_CMDLINE_IS_FALLBACK}, {"both", 0}, {0}};

static const char *cmdline_source_name(unsigned index)
{
    return cmdline_sources[index].name;
}

const char *settings_cmdline_source(uint32_t flags)
{
    unsigned index = 0;

    while (cmdline_sources[index].flags & ~flags)
        index++;
    return cmdline_sources[index].name;
}

void settings_read(struct settings *settings, const struct descriptor *descriptor)
{
    settings->flags = descriptor->flags;
    settings->zreladdr = descriptor->zreladdr;
    settings->machine_id = descriptor->machine_id;
    settings->console = descriptor->console;
    bytes_append(&settings->writes, descriptor->writes,
                 descriptor->write_count * sizeof *descriptor->writes);
    bytes_print(&settings->cmdline, "%s", format_cmdline(descriptor));
    bytes_print(&settings->dropped, "%s", format_dropped_arguments(descriptor));
}

static bool apply_cmdline(struct settings *settings, const struct arguments *arguments)
{
    const char *cmdline = argument(arguments, "cmdline");
    const char *source = argument(arguments, "cmdline-from");

    if (cmdline) {
        /* A new line in place of an old one is used in the same way. */
        if (!source && (!*cmdline || !settings->cmdline.size))
            source = *cmdline ? "packed" : "both";
        settings->cmdline.size = 0;
        bytes_print(&settings->cmdline, "%s", cmdline);
    }
    if (source) {
        settings->flags &= ~(uint32_t)CMDLINE_FLAGS;
        settings->flags |=
            cmdline_sources[parse_choice("cmdline-from", source, cmdline_source_name)].flags;
    }
    return settings->cmdline.size < MAX_CMDLINE_SIZE ||
           failure("--cmdline has %zu bytes, and the kernel reads at most %d",
                   settings->cmdline.size, MAX_CMDLINE_SIZE - 1);
}

static void apply_dropped(struct settings *settings, const struct arguments *arguments)
{
    const char *name;

    for (unsigned i = 0; (name = argument_at(arguments, "drop-arg", i)); i++) {
        size_t length = strcspn(name, "=\" \t\n");

        if (length == 0 || (name[length] && strcmp(name + length, "=") != 0))
            usage_error("--drop-arg: '%s' is not the name of one argument, such as root", name);
        if (i == 0)
            settings->dropped.size = 0;
        bytes_print(&settings->dropped, "%s%.*s", i ? " " : "", (int)length, name);
    }
}

static void apply_writes(struct settings *settings, const struct arguments *arguments)
{
    const char *text;

    for (unsigned i = 0; (text = argument_at(arguments, "write-reg", i)); i++) {
        struct register_write write;

        parse_pair("write-reg", text, '=', &write.addr, &write.value);
        if (write.addr % sizeof write.value != 0)
            usage_error("--write-reg: %#x is not word-aligned", write.addr);
        if (i == 0)
            settings->writes.size = 0;
        bytes_append(&settings->writes, &write, sizeof write);
    }
}

static void apply_console(struct uart *console, const char *text)
{
    const char *colon = strchr(text, ':');

    if (!colon) {
        if (strcmp(text, "semihosting") != 0)
            usage_error("--console: '%s' is neither KIND:ADDR nor semihosting", text);
        uart_of_kind(console, text, 0);
        return;
    }

    char *kind = strndup(text, (size_t)(colon - text));
    uint32_t addr = parse_number("console", colon + 1);
    uart_of_kind(console, uart_kind_name(parse_choice("console", kind, uart_kind_name)), addr);
    free(kind);
    if (console->width != UART_SEMIHOSTING && addr % console->width != 0)
        usage_error("--console: %#x is not aligned to the UART's registers", addr);
}

bool settings_apply(struct settings *settings, const struct arguments *arguments)
{
    if (argument_number(arguments, "zreladdr", &settings->zreladdr))
        settings->flags |= FLAG_FIXED_ZRELADDR;
    if (argument_number(arguments, "machine-id", &settings->machine_id))
        settings->flags |= FLAG_SET_MACHINE_ID;
    if (argument(arguments, "banner"))
        settings->flags |= FLAG_BANNER;
    if (argument(arguments, "ignore-trailing-dtb"))
        settings->flags |= FLAG_IGNORE_TRAILING_DTB;
    if (argument(arguments, "ignore-loader-memory"))
        settings->flags |= FLAG_IGNORE_LOADER_MEMORY;
    if (argument(arguments, "console"))
        apply_console(&settings->console, argument(arguments, "console"));
    apply_dropped(settings, arguments);
    apply_writes(settings, arguments);
    if (!apply_cmdline(settings, arguments))
        return false;

    size_t size = settings->writes.size + settings->cmdline.size + 1 + settings->dropped.size + 1;
    return size <= MAX_SETTINGS_SIZE ||
           failure("--cmdline, --drop-arg and --write-reg take %zu bytes, and the limit is %d",
                   size, MAX_SETTINGS_SIZE);
}

void settings_free(struct settings *settings)
{
    bytes_free(&settings->writes);
    bytes_free(&settings->cmdline);
    bytes_free(&settings->dropped);
}
