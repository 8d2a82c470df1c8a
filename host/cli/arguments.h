/* A command's parsed command line. Wrong usage ends the program with a message and status 2. */
#ifndef HOST_CLI_ARGUMENTS_H
#define HOST_CLI_ARGUMENTS_H

#include "host/cli/command.h"
#include "host/util/bytes.h"

enum { EXIT_USAGE = 2 };

struct given_option {
    const char *name;
    const char *value; /* "" if the option takes none */
};

struct arguments {
    const char *input;
    struct given_option *given; /* in order; ends with an empty row */
};

/* argv[0] is the command's name. Answers --help itself, and exits. The caller frees `given`. */
struct arguments arguments_parse(const struct command *command, int argc, char **argv);

/* The value of the option's index-th use, or NULL. */
const char *argument_at(const struct arguments *arguments, const char *name, unsigned index);

/* The value of the option's last use, or NULL. */
const char *argument(const struct arguments *arguments, const char *name);

/* Stores the option's number and returns true, if the option was given. */
bool argument_number(const struct arguments *arguments, const char *name, uint32_t *number);

/* Reads all of `text`, the value of option `name`: decimal or 0x hex, then K, M or G if wanted. */
uint32_t parse_number(const char *name, const char *text);

/* Reads two numbers with `separator` between them. */
void parse_pair(const char *name, const char *text, char separator, uint32_t *first,
                uint32_t *second);

/* The index of `text` among the names that `choice` gives, from 0 until it returns NULL. */
unsigned parse_choice(const char *name, const char *text, const char *(*choice)(unsigned index));

__attribute__((format(printf, 1, 2))) _Noreturn void usage_error(const char *format, ...);

#endif
