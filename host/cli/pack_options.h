/* The groups of options that say how to pack. */
#ifndef HOST_CLI_PACK_OPTIONS_H
#define HOST_CLI_PACK_OPTIONS_H

#include "host/cli/command.h"
#include "host/pack/request.h"

/* For a struct pack_request: those that decide how a kernel lies in RAM, and the rest. */
extern const struct command_option kernel_options[], file_options[];

/* Likewise; a command takes one of them at most. */
extern const struct command_option codec_options[], codec_or_auto_options[];

/* For a struct board. */
extern const struct command_option board_options[];

/* For a struct settings_request. */
extern const struct command_option settings_options[];

/* These end the program if options contradict each other, or `chooser`, which tries the codecs. */
void check_pack_options(const struct pack_request *request);
void check_choice_options(const struct pack_request *request, const char *chooser);

#endif
