/* What the packer tells the stub to do at boot, beyond decoding the kernel. */
#ifndef HOST_SETTINGS_H
#define HOST_SETTINGS_H

#include "host/bytes.h"
#include "lib/format.h"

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

#endif
