/* Compressing a stub's overlay, as lib/overlay.h describes. */
#ifndef HOST_OVERLAY_H
#define HOST_OVERLAY_H

#include "host/bytes.h"

/* The section .overlay of one of our stubs. */
struct span overlay_of_stub(struct span stub);

/* Appends the packed form of whole words. */
void overlay_pack(struct span overlay, struct bytes *packed);

#endif
