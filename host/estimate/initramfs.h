/* An initramfs that is compressed inside the kernel defeats the kernel's own codec. */
#ifndef HOST_ESTIMATE_INITRAMFS_H
#define HOST_ESTIMATE_INITRAMFS_H

#include "host/codec/codec.h"

/*
 * Appends a sentence to `advice` if the Image holds a compressed initramfs, and would pack notably
 * smaller with that left uncompressed.
 */
void initramfs_advise(struct span image, struct variant variant, struct bytes *advice);

#endif
