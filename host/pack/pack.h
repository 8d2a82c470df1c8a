/* From a kernel of the input to a zImage. */
#ifndef HOST_PACK_PACK_H
#define HOST_PACK_PACK_H

#include "host/pack/assemble.h"
#include "host/pack/request.h"

/* Fills the empty `stream` with the compressed Image. */
bool pack_stream(struct span image, const struct pack_request *request, struct bytes *stream);

/*
 * Packs `kernel` with the settings and trees of `found`, whose own kernel it usually is. Fills a
 * zeroed `packed`, which needs packed_free either way.
 */
bool pack_zimage(const struct found_kernel *found, const struct kernel *kernel,
                 const struct pack_request *request, struct warnings *warnings,
                 struct packed *packed);

#endif
