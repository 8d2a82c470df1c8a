/* Where Linux's wrapper puts the kernel. No header says so; only its code does. */
#ifndef HOST_KERNEL_ZRELADDR_H
#define HOST_KERNEL_ZRELADDR_H

#include "host/kernel/kernel.h"

/* Sets `fixed` if an address is compiled in. False if neither that nor Linux's rule is seen. */
bool zreladdr_read(struct span zimage, struct optional *fixed);

#endif
