#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/cli/arguments.h"
#include "host/util/failure.h"
#include "host/util/text.h"

static const struct command *const commands[] = {&pack_command,
                                                 &compare_command,
                                                 &unpack_command,
                                                 &inspect_command,
                                                 &verify_command,
                                                 &plan_command,
                                                 NULL};

static void print_help(FILE *stream)
{
    fputs("Usage: piggy COMMAND INPUT [OPTION]...\n\n"
          "Makes and reads self-decompressing 32-bit ARM Linux kernels.\n\nCommands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-9s%s\n", (*command)->name, (*command)->summary);
    fputs("\n`piggy COMMAND --help` lists a command's options; `piggy --version` gives the "
          "version.\n\nExample:\n  piggy pack vmlinuz -o zImage\n",
          stream);
}

static bool run_command(int argc, char **argv)
{
    const struct command *const *command = commands;

    while (*command && strcmp((*command)->name, argv[0]) != 0)
        command++;
    if (!*command)
        usage_error("'%s' is not a command; see piggy --help", argv[0]);

    void *request = allocate(1, (*command)->request_size + 1);
    bool done = (*command)->run(arguments_parse(*command, argc, argv, request), request);
    free(request);
    return done;
}

int main(int argc, char **argv)
{
    /* A file size limit must fail a write, as a full disk does, so that we can clean up. */
    signal(SIGXFSZ, SIG_IGN);

    if (argc < 2) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_help(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        puts("piggy " PIGGY_VERSION);
    } else if (!run_command(argc - 1, argv + 1)) {
        text_print_message("", failure_text());
        return failure_status();
    }
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "standard output");
    return EXIT_SUCCESS;
}
