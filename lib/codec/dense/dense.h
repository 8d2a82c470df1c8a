/* The dense decoder. */
#ifndef LIB_CODEC_DENSE_DENSE_H
#define LIB_CODEC_DENSE_DENSE_H

#include "lib/codec/codec.h"
#include "lib/codec/dense/model.h"

enum { DENSE_WORKSPACE_SIZE = 896 << 10 };

/* Bytes of a stream, and of its output, by enum dense_content. Runs of zeros count as data. */
struct dense_sizes {
    uint32_t packed[DENSE_CONTENTS], unpacked[DENSE_CONTENTS];
};

decode_function dense_decode;

#endif
