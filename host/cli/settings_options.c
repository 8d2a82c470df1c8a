/* The options that say what the stub does at boot. */
#include <stdlib.h>
#include <string.h>

#include "host/cli/arguments.h"
#include "host/cli/pack_options.h"
#include "host/pack/settings.h"
#include "host/pack/writes.h"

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
CHOICE_READER(read_on_failure, CHOICE_ON_FAILURE)

static void read_argument_name(void *field, const char *name, const char *text)
{
    struct bytes *names = field;
    size_t length = strcspn(text, "=\" \t\n");

    if (length == 0 || (text[length] && strcmp(text + length, "=") != 0))
        usage_error("--%s: '%s' is not the name of one argument, such as root", name, text);
    bytes_print(names, "%s%.*s", names->size ? " " : "", (int)length, text);
}

/* ADDR=VALUE, or ADDR:BITS=VALUE. */
static void read_write(struct bytes *list, enum occasion occasion, const char *name,
                       const char *text)
{
    char *copy = strdup(text), *value = copy;
    char *bits = strsep(&value, "=");
    const char *addr = strsep(&bits, ":");

    if (!value ||
        (bits && strcmp(bits, "8") != 0 && strcmp(bits, "16") != 0 && strcmp(bits, "32") != 0))
        usage_error("--%s: '%s' is neither ADDR=VALUE nor ADDR:BITS=VALUE with 8, 16 or 32 bits",
                    name, text);

    struct sized_write write = {parse_number(name, addr), parse_number(name, value),
                                bits ? parse_number(name, bits) / 8 : 4, occasion};

    free(copy);
    if (write.addr % write.size != 0)
        usage_error("--%s: %#x is not aligned for %u bits; a narrower register is given as "
                    "ADDR:16=VALUE or ADDR:8=VALUE",
                    name, write.addr, 8 * write.size);
    if ((uint64_t)write.value >> 8 * write.size)
        usage_error("--%s: %#x does not fit in %u bits", name, write.value, 8 * write.size);
    writes_append(list, &write);
}

#define WRITE_READER(reader, occasion)                                                             \
    static void reader(void *field, const char *name, const char *text)                            \
    {                                                                                              \
        read_write(field, occasion, name, text);                                                   \
    }

WRITE_READER(read_first_write, AT_START)
WRITE_READER(read_watchdog_write, TO_FEED_WATCHDOG)
WRITE_READER(read_reset_write, TO_RESET)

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
    {"write-reg", "ADDR=VALUE", "write a register (or ADDR:8, ADDR:16); may be repeated",
     read_first_write, FIELD(writes)},
    {"watchdog-reg", "ADDR=VALUE", "the same, but again and again until the kernel starts",
     read_watchdog_write, FIELD(writes)},
    {"reset-reg", "ADDR=VALUE", "the same, but after a failure, to reset the board",
     read_reset_write, FIELD(writes)},
    {"on-failure", "ACTION", "halt (the default) or reset", read_on_failure,
     FIELD(choices[CHOICE_ON_FAILURE])},
    {"trace", NULL, "print the core, the plan and the times at boot", read_flag, FIELD(traces)},
    {"no-trace", NULL, "undo the input's --trace", read_flag, FIELD(stops_tracing)},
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
