/* A command of the packer: a file that defines one of these, and a row in main.c. */
#ifndef HOST_CLI_COMMAND_H
#define HOST_CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

/* Stores the text of option `name` in a field of a request. Wrong usage ends the program. */
typedef void option_reader(void *field, const char *name, const char *text);

/* One named "output" is also -o, and must be given. */
struct command_option {
    const char *name;
    const char *value; /* what --help calls it, or NULL if the option takes none */
    const char *help;
    option_reader *read;
    size_t offset; /* of its field, in the struct of its group */
};

/* Options that fill one struct. Commands can share a group. */
struct option_group {
    const struct command_option *options; /* ends with an empty row */
    size_t offset;                        /* of that struct, in the request */
};

struct command {
    const char *name;
    const char *synopsis;
    const char *summary;
    const char *example;
    const struct option_group *groups; /* ends with an empty row */
    size_t request_size;
    /* Frees what the request's fields own. Returns the result of failure() to end with its status.
     */
    bool (*run)(const char *input_path, void *request);
};

extern const struct command pack_command, compare_command, unpack_command, inspect_command,
    verify_command, plan_command;

#endif
