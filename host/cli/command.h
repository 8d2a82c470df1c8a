/* A command of the packer: a file that defines one of these, and a row in main.c. */
#ifndef HOST_CLI_COMMAND_H
#define HOST_CLI_COMMAND_H

#include <stdbool.h>

struct arguments;

struct command_option {
    const char *name;
    const char *value; /* what --help calls it, or NULL if the option takes none */
    const char *help;
};

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    const char *example;
    /* Ends with an empty row. One named "output" is also -o, and must be given. */
    const struct command_option *options;
    /* Returns the result of failure() to end with status 1. */
    bool (*run)(const struct arguments *arguments);
};

extern const struct command pack_command, unpack_command, inspect_command, verify_command,
    plan_command;

#endif
