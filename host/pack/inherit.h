/* What a kernel's own wrapper did, which `pack` imitates and `inspect` shows. */
#ifndef HOST_PACK_INHERIT_H
#define HOST_PACK_INHERIT_H

#include "host/container/layer.h"
#include "host/kernel/wrapper.h"

/* For a kernel that piggy has not packed. */
struct wrapper inherit_wrapper(const struct found_kernel *found);

#endif
