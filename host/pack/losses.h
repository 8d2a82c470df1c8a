/* What a repack would not keep. */
#ifndef HOST_PACK_LOSSES_H
#define HOST_PACK_LOSSES_H

#include "host/container/layer.h"

/* The values of --discard, then NULL. The one at `index` stands for the loss 1 << index. */
const char *loss_name(unsigned index);

/* Fails if anything inside `top` would be lost that `discards`, a set of enum loss, does not allow.
 */
bool losses_check(const struct layer *top, unsigned discards);

/* Names each such loss in a warning instead. */
void losses_warn(const struct layer *top, unsigned discards, struct warnings *warnings);

#endif
