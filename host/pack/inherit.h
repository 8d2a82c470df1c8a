/* The boot settings with which a repack behaves as its input did. */
#ifndef HOST_PACK_INHERIT_H
#define HOST_PACK_INHERIT_H

#include "host/container/layer.h"
#include "host/pack/settings.h"

/* Fills zeroed `settings`. `kernel` has its facts settled; `request` is applied afterwards. */
void inherit_settings(struct settings *settings, const struct found_kernel *found,
                      const struct kernel *kernel, const struct settings_request *request,
                      struct warnings *warnings);

#endif
