/* Where the bytes of a dense stream go. */
#ifndef HOST_CODEC_DENSE_SIZES_H
#define HOST_CODEC_DENSE_SIZES_H

#include "host/util/bytes.h"
#include "lib/codec/dense/dense.h"

/* "code", "data", "strings", "stored" and "descriptions". */
const char *dense_content_name(enum dense_content content);

/*
 * Decodes a stream of CODEC_DENSE. The packed sizes add up to the stream's, and the unpacked ones
 * to the Image's. Returns the decoder's verdict, without calling failure().
 */
bool dense_measure(struct span stream, uint32_t image_size, struct dense_sizes *sizes);

/* The enum dense_content that the encoder sees at each multiple of `step`. The caller frees them.
 */
uint8_t *dense_label(struct span image, size_t step);

#endif
