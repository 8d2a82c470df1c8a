/* How much RAM a kernel file needs to boot. */
#ifndef HOST_ESTIMATE_RAM_H
#define HOST_ESTIMATE_RAM_H

#include "host/container/layer.h"

/* From the start of RAM, to reach the kernel and hold its bss; without device tree or initrd. */
struct optional ram_needed(const struct found_kernel *found);

#endif
