/* The xz decoder. */
#ifndef LIB_CODEC_XZ_XZ_H
#define LIB_CODEC_XZ_XZ_H

#include "lib/codec/codec.h"

enum { XZ_WORKSPACE_SIZE = 29 * 1024 };

decode_function xz_decode;

#endif
