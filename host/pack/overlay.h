/* Compressing a stub's overlay, as lib/image/overlay.h describes. */
#ifndef HOST_PACK_OVERLAY_H
#define HOST_PACK_OVERLAY_H

#include "host/util/bytes.h"

/* Appends the packed form of whole words. */
void overlay_pack(struct span overlay, struct bytes *packed);

#endif
