/* What the packer tells the stub to do at boot, beyond decoding the kernel. */
#ifndef HOST_PACK_SETTINGS_H
#define HOST_PACK_SETTINGS_H

#include "host/cli/arguments.h"
#include "lib/image/format.h"

/* All zeros is the default. */
struct settings {
    uint32_t flags; /* enum descriptor_flag */
    uint32_t zreladdr;
    uint32_t machine_id;
    struct uart console;
    struct bytes writes;  /* of struct register_write */
    struct bytes cmdline; /* text */
    struct bytes dropped; /* text: names of arguments, separated by spaces */
};

/* Copies what an image of ours holds into zeroed `settings`. */
void settings_read(struct settings *settings, const struct descriptor *descriptor);

/* Changes what the options name. */
bool settings_apply(struct settings *settings, const struct arguments *arguments);

void settings_free(struct settings *settings);

/* The value of --cmdline-from that gives these flags. */
const char *settings_cmdline_source(uint32_t flags);

#endif
