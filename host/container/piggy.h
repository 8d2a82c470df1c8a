/* Reading the zImages that piggy itself packs. */
#ifndef HOST_CONTAINER_PIGGY_H
#define HOST_CONTAINER_PIGGY_H

#include "host/container/zimage.h"
#include "lib/image/format.h"

/* True also if one word of the header is damaged, so that this is reported. */
bool piggy_recognise(struct span zimage);

/* Checks the sums of stub and payload. `zimage` is word-aligned, and ends where its header says. */
bool piggy_check_sums(struct span zimage);

/*
 * Copies the kernel's "Linux version" line to the top of the first stack in `stub`, the start of a
 * zImage. There it costs no bytes, and tools that run `strings` find it before anything else.
 */
void piggy_put_banner(uint8_t *stub, struct span image);

/* The rest need an image that has passed. */

/* Decodes into the empty `image`, with the system's library if the stream is a standard one. */
bool piggy_decode(const struct piggy_header *header, struct payload *payload, struct bytes *image);

/* Such as "piggy 0.1.0". */
const char *piggy_packer_name(const struct piggy_header *header);

/* Checks the tree that --dtb appended, if there was one. */
bool piggy_check_dtb(const struct piggy_header *header, struct span dtbs);

/*
 * Checks the bytes that no sum covers, that the stub's own decoder gives `image` too, and that the
 * stub can read the first of the appended trees, `dtbs`.
 */
bool piggy_check_rest(const struct piggy_header *header, struct span image, struct span dtbs);

#endif
