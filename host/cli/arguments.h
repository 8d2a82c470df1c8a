/* Reading a command's options into its request. Wrong usage ends the program with a message and
 * status 2. */
#ifndef HOST_CLI_ARGUMENTS_H
#define HOST_CLI_ARGUMENTS_H

#include "host/cli/command.h"
#include "host/util/bytes.h"

/*
 * Fills a zeroed request, and returns the path of the input. argv[0] is the command's name.
 * Answers --help itself, and exits.
 */
const char *arguments_parse(const struct command *command, int argc, char **argv, void *request);

/* For fields of the types bool, const char * and struct optional. */
option_reader read_flag, read_text, read_number;

/* Reads all of `text`, the value of option `name`: decimal or 0x hex, then K, M or G if wanted. */
uint32_t parse_number(const char *name, const char *text);

/* Reads two numbers with `separator` between them. */
void parse_pair(const char *name, const char *text, char separator, uint32_t *first,
                uint32_t *second);

/* The index of `text` among the names that `choice` gives, from 0 until it returns NULL. */
unsigned parse_choice(const char *name, const char *text, const char *(*choice)(unsigned index));

__attribute__((format(printf, 1, 2))) _Noreturn void usage_error(const char *format, ...);

#endif
