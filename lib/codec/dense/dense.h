/* The dense decoder. */
#ifndef LIB_CODEC_DENSE_DENSE_H
#define LIB_CODEC_DENSE_DENSE_H

#include "lib/codec/codec.h"

enum { DENSE_WORKSPACE_SIZE = 896 << 10 };

decode_function dense_decode;

#endif
