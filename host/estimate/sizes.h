/* Where the bytes of a kernel's stream go. */
#ifndef HOST_ESTIMATE_SIZES_H
#define HOST_ESTIMATE_SIZES_H

#include "host/codec/dense/sizes.h"
#include "host/container/layer.h"

/*
 * The packed sizes add up to the stream's, and the unpacked ones to the Image's. Fails for a kernel
 * that is not compressed, and for a decoder that cannot be followed.
 */
bool sizes_measure(const struct found_kernel *found, struct dense_sizes *sizes);

#endif
