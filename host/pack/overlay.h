/* Compressing a stub's overlay, as lib/image/overlay.h describes. */
#ifndef HOST_PACK_OVERLAY_H
#define HOST_PACK_OVERLAY_H

#include "host/util/bytes.h"

/* The section .overlay of one of our stubs. */
struct span overlay_of_stub(struct span stub);

/* Appends the packed form of whole words. */
void overlay_pack(struct span overlay, struct bytes *packed);

#endif
