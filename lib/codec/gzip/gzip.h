/* A single-member gzip stream with no optional header fields. */
#ifndef LIB_CODEC_GZIP_GZIP_H
#define LIB_CODEC_GZIP_GZIP_H

#include "lib/codec/codec.h"

enum { GZIP_HEADER_SIZE = 10, GZIP_TRAILER_SIZE = 8, GZIP_WORKSPACE_SIZE = 20 * 1024 };

decode_function gzip_decode;

#endif
