/* What `inspect` says of how a zImage behaves at boot. */
#ifndef HOST_CLI_INSPECT_SETTINGS_H
#define HOST_CLI_INSPECT_SETTINGS_H

#include "host/cli/report.h"
#include "host/container/layer.h"

void inspect_settings(struct report *report, const struct found_kernel *found);

#endif
