/* The configuration that a kernel built with IKCONFIG carries in its Image. */
#ifndef HOST_KERNEL_CONFIG_H
#define HOST_KERNEL_CONFIG_H

#include "host/util/bytes.h"

/* Fills the empty `config`, which needs freeing either way. False if the Image carries none. */
bool config_read(struct span image, struct bytes *config);

/* Whether CONFIG_`name` is set to y. */
bool config_has(struct bytes config, const char *name);

#endif
