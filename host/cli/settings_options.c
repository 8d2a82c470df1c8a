/* The options that say what the stub does at boot. */
#include <stdlib.h>
#include <string.h>

#include "host/cli/arguments.h"
#include "host/cli/pack_options.h"
#include "host/pack/settings.h"

#define FIELD(name) offsetof(struct settings_request, name)

#define CHOICE_READER(reader, choice)                                                              \
    static const char *reader##_name(unsigned index)                                               \
    {                                                                                              \
        return settings_choice_name(choice, index);                                                \
    }                                                                                              \
    static void reader(void *field, const char *name, const char *text)                            \
    {                                                                                              \
        *(struct optional *)field = known(parse_choice(name, text, reader##_name));                \
    }

CHOICE_READER(read_cmdline_source, CHOICE_CMDLINE_FROM)
CHOICE_READER(read_trailing_dtb, CHOICE_TRAILING_DTB)
CHOICE_READER(read_merge, CHOICE_MERGE)
CHOICE_READER(read_merge_cmdline, CHOICE_MERGE_CMDLINE)

static void read_argument_name(void *field, const char *name, const char *text)
{
    struct bytes *names = field;
    size_t length = strcspn(text, "=\" \t\n");

    if (length == 0 || (text[length] && strcmp(text + length, "=") != 0))
        usage_error("--%s: '%s' is not the name of one argument, such as root", name, text);
    bytes_print(names, "%s%.*s", names->size ? " " : "", (int)length, text);
}

static void read_register_write(void *field, const char *name, const char *text)
{
    struct register_write write;

    parse_pair(name, text, '=', &write.addr, &write.value);
    if (write.addr % sizeof write.value != 0)
        usage_error("--%s: %#x is not word-aligned", name, write.addr);
    bytes_append(field, &write, sizeof write);
}

static void read_console(void *field, const char *name, const char *text)
{
    struct uart *console = field;
    const char *colon = strchr(text, ':');

    if (!colon) {
        if (strcmp(text, "semihosting") != 0)
            usage_error("--console: '%s' is neither KIND:ADDR nor semihosting", text);
        uart_of_kind(console, text, 0);
        return;
    }

    char *kind = strndup(text, (size_t)(colon - text));
    uint32_t addr = parse_number(name, colon + 1);
    uart_of_kind(console, uart_kind_name(parse_choice(name, kind, uart_kind_name)), addr);
    free(kind);
    if (console->width != UART_SEMIHOSTING && addr % console->width != 0)
        usage_error("--console: %#x is not aligned to the UART's registers", addr);
}

const struct command_option settings_options[] = {
    {"trailing-dtb", "WHEN", "use a tree after the file: always, fallback or never",
     read_trailing_dtb, FIELD(choices[CHOICE_TRAILING_DTB])},
    {"ignore-trailing-dtb", NULL, "the same as --trailing-dtb never", read_flag,
     FIELD(ignores_trailing_dtb)},
    {"merge", "WHAT", "all, atags, atags-no-memory, atags-cmdline or none", read_merge,
     FIELD(choices[CHOICE_MERGE])},
    {"merge-cmdline", "HOW", "replace, extend, rootblock or rootblock-mvebu", read_merge_cmdline,
     FIELD(choices[CHOICE_MERGE_CMDLINE])},
    {"cmdline", "TEXT", "pack this kernel command line", read_text, FIELD(cmdline)},
    {"cmdline-from", "SOURCE", "packed (the default), loader or both", read_cmdline_source,
     FIELD(choices[CHOICE_CMDLINE_FROM])},
    {"drop-arg", "NAME", "drop the loader's argument NAME; may be repeated", read_argument_name,
     FIELD(dropped)},
    {"keep-arg", "NAME", "keep only such arguments of the loader's; may be repeated",
     read_argument_name, FIELD(kept)},
    {"ignore-loader-memory", NULL, "ignore the memory that the loader describes", read_flag,
     FIELD(ignores_loader_memory)},
    {"machine-id", "N", "pass this machine number, not the loader's", read_number,
     FIELD(machine_id)},
    {"write-reg", "ADDR=VALUE", "write a word before decompressing; may be repeated",
     read_register_write, FIELD(writes)},
    {"console", "KIND:ADDR", "report failures on this UART, or by semihosting", read_console,
     FIELD(console)},
    {"rom", NULL, "run in place from NOR flash; needs --zreladdr", read_flag, FIELD(runs_from_rom)},
    {"rom-addr", "ADDR", "the same, and give this address in the header", read_number,
     FIELD(rom_addr)},
    {"no-rom", NULL, "run only from RAM, although the input ran from ROM", read_flag,
     FIELD(runs_from_ram)},
    {"banner", NULL, "print \"Uncompressing Linux...\" at boot", read_flag, FIELD(prints_banner)},
    {0},
};
