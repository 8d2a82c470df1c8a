#include "host/cli/arguments.h"

#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/util/failure.h"
#include "host/util/optional.h"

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

/* The options of all groups, with offsets that count in the request. Ends with an empty row. */
static struct command_option *all_options(const struct command *command)
{
    struct bytes all = {0};

    for (const struct option_group *group = command->groups; group->options; group++) {
        for (const struct command_option *option = group->options; option->name; option++) {
            struct command_option row = *option;

            row.offset += group->offset;
            bytes_append(&all, &row, sizeof row);
        }
    }
    bytes_extend(&all, sizeof(struct command_option));
    return (struct command_option *)all.data;
}

static void print_help(const struct command *command, const struct command_option *options)
{
    printf("Usage: piggy %s %s\n\n%s.\nINPUT is recognised by its content; - is standard input.\n"
           "\nOptions:\n",
           command->name, command->synopsis, command->summary);
    for (const struct command_option *option = options; option->name; option++) {
        int width = printf("  %s--%s %s", is_output(option) ? "-o, " : "", option->name,
                           option->value ? option->value : "");

        printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
    }
    printf("%-*sshow this text\n\nExample:\n  %s\n", HELP_COLUMN, "  -h, --help", command->example);
}

/* The table for getopt_long. Sets `output` if the command takes -o. */
static struct option *long_options(const struct command_option *options,
                                   const struct command_option **output)
{
    struct bytes table = {0};
    const struct option last[] = {{"help", no_argument, NULL, 'h'}, {0}};

    for (int i = 0; options[i].name; i++) {
        struct option row = {options[i].name, options[i].value != NULL, NULL,
                             FIRST_LONG_OPTION + i};

        if (is_output(&options[i]))
            *output = &options[i];
        bytes_append(&table, &row, sizeof row);
    }
    bytes_append(&table, last, sizeof last);
    return (struct option *)table.data;
}

const char *arguments_parse(const struct command *command, int argc, char **argv, void *request)
{
    struct command_option *options = all_options(command);
    const struct command_option *output = NULL;
    struct option *table = long_options(options, &output);
    bool lacks_output = output != NULL;
    int code;

    argv[0] = "piggy"; /* getopt's messages start with it */
    while ((code = getopt_long(argc, argv, output ? "ho:" : "h", table, NULL)) != -1) {
        if (code == '?')
            exit(EXIT_USAGE);
        if (code == 'h') {
            print_help(command, options);
            exit(EXIT_SUCCESS);
        }

        const struct command_option *option =
            code == 'o' && output ? output : &options[code - FIRST_LONG_OPTION];
        option->read((char *)request + option->offset, option->name, optarg);
        lacks_output &= option != output;
    }
    free(table);
    free(options);
    if (argc - optind != 1 || lacks_output)
        usage_error("usage: piggy %s %s", command->name, command->synopsis);
    return argv[optind];
}

void read_flag(void *field, const char *name, const char *text)
{
    (void)name;
    (void)text;
    *(bool *)field = true;
}

void read_text(void *field, const char *name, const char *text)
{
    (void)name;
    *(const char **)field = text;
}

void read_number(void *field, const char *name, const char *text)
{
    *(struct optional *)field = known(parse_number(name, text));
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
