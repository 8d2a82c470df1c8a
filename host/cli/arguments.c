#include "host/cli/arguments.h"

#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_OPTION = 256, HELP_COLUMN = 28 };

void usage_error(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    verrx(EXIT_USAGE, format, values);
}

static bool is_output(const struct command_option *option)
{
    return strcmp(option->name, "output") == 0;
}

static void print_help(const struct command *command)
{
    printf("Usage: piggy %s %s\n\n%s.\nINPUT is recognised by its content; - is standard input.\n"
           "\nOptions:\n",
           command->name, command->synopsis, command->summary);
    for (const struct command_option *option = command->options; option->name; option++) {
        int width = printf("  %s--%s %s", is_output(option) ? "-o, " : "", option->name,
                           option->value ? option->value : "");

        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
    printf("%-*sshow this text\n\nExample:\n  %s\n", HELP_COLUMN, "  -h, --help", command->example);
}

/* The table for getopt_long. Sets `has_output` if the command takes -o. */
static struct option *long_options(const struct command *command, bool *has_output)
{
    struct bytes table = {0};
    const struct option last[] = {{"help", no_argument, NULL, 'h'}, {0}};

    for (int i = 0; command->options[i].name; i++) {
        const struct command_option *option = &command->options[i];
        struct option row = {option->name, option->value != NULL, NULL, FIRST_LONG_OPTION + i};

        *has_output |= is_output(option);
        bytes_append(&table, &row, sizeof row);
    }
    bytes_append(&table, last, sizeof last);
    return (struct option *)table.data;
}

struct arguments arguments_parse(const struct command *command, int argc, char **argv)
{
    bool has_output = false;
    struct option *table = long_options(command, &has_output);
    struct arguments arguments = {.given = allocate((size_t)argc, sizeof *arguments.given)};
    struct given_option *next = arguments.given;
    int code;

    argv[0] = "piggy"; /* getopt's messages start with it */
    while ((code = getopt_long(argc, argv, has_output ? "ho:" : "h", table, NULL)) != -1) {
        if (code == '?')
            exit(EXIT_USAGE);
        if (code == 'h') {
            print_help(command);
            exit(EXIT_SUCCESS);
        }
        next->name = code == 'o' ? "output" : table[code - FIRST_LONG_OPTION].name;
        next->value = optarg ? optarg : "";
        next++;
    }
    free(table);
    if (argc - optind != 1 || (has_output && !argument(&arguments, "output")))
        usage_error("usage: piggy %s %s", command->name, command->synopsis);
    arguments.input = argv[optind];
    return arguments;
}

const char *argument_at(const struct arguments *arguments, const char *name, unsigned index)
{
    for (const struct given_option *given = arguments->given; given->name; given++)
        if (strcmp(given->name, name) == 0 && index-- == 0)
            return given->value;
    return NULL;
}

const char *argument(const struct arguments *arguments, const char *name)
{
    const char *last = NULL;

    for (unsigned i = 0; argument_at(arguments, name, i); i++)
        last = argument_at(arguments, name, i);
    return last;
}

bool argument_number(const struct arguments *arguments, const char *name, uint32_t *number)
{
    const char *text = argument(arguments, name);

    if (text)
        *number = parse_number(name, text);
    return text != NULL;
}

/* Returns the end of the number that starts `text`, or NULL if none does or it is too large. */
static const char *scan_number(const char *text, uint32_t *number)
{
    static const char units[] = "KMG";
    char *end;
    unsigned long long value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    long shift = unit ? 10 * (unit - units + 1) : 0;

    if (!isdigit((unsigned char)*text) || value > UINT32_MAX >> shift)
        return NULL;
    *number = (uint32_t)(value << shift);
    return unit ? end + 1 : end;
}

uint32_t parse_number(const char *name, const char *text)
{
    uint32_t number;
    const char *end = scan_number(text, &number);

    if (!end || *end)
        usage_error("--%s: '%s' is not a 32-bit number such as 4096, 0x1000 or 4K", name, text);
    return number;
}

void parse_pair(const char *name, const char *text, char separator, uint32_t *first,
                uint32_t *second)
{
    const char *end = scan_number(text, first);

    if (!end || *end != separator)
        usage_error("--%s: '%s' is not two 32-bit numbers with '%c' between them", name, text,
                    separator);
    *second = parse_number(name, end + 1);
}

unsigned parse_choice(const char *name, const char *text, const char *(*choice)(unsigned index))
{
    struct bytes list = {0};

    for (unsigned i = 0; choice(i); i++)
        if (strcmp(choice(i), text) == 0)
            return i;
    for (unsigned i = 0; choice(i); i++)
        bytes_print(&list, "%s%s", i ? ", " : "", choice(i));
    usage_error("--%s: '%s' is not one of %s", name, text, bytes_text(list));
}
