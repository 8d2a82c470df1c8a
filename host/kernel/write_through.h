/* Recognising a kernel for boards whose D-cache must be write-through. */
#ifndef HOST_KERNEL_WRITE_THROUGH_H
#define HOST_KERNEL_WRITE_THROUGH_H

#include "host/util/bytes.h"

/* Whether it supports the ARM926 with CONFIG_CPU_DCACHE_WRITETHROUGH, which the DA830 selects. */
bool image_avoids_write_back(struct span image);

#endif
