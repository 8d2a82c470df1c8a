/* The file that `pack` writes: the input's containers, or the one asked for, around a new zImage.
 */
#ifndef HOST_PACK_REPACK_H
#define HOST_PACK_REPACK_H

#include "host/container/input.h"
#include "host/pack/request.h"

/* Fills the empty `out`. */
bool repack(const struct input *input, const struct pack_request *request,
            struct warnings *warnings, struct bytes *out);

#endif
