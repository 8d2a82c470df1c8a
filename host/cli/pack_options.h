/* The groups of options that say how to pack. */
#ifndef HOST_CLI_PACK_OPTIONS_H
#define HOST_CLI_PACK_OPTIONS_H

#include "host/cli/command.h"

/* For a struct pack_request: those that decide how a kernel lies in RAM, and the rest. */
extern const struct command_option kernel_options[], file_options[];

/* For a struct settings_request. */
extern const struct command_option settings_options[];

#endif
