/* The dense decoder. */
#ifndef LIB_DENSE_DENSE_H
#define LIB_DENSE_DENSE_H

#include "lib/codec.h"

enum { DENSE_WORKSPACE_SIZE = 896 << 10 };

decode_function dense_decode;

#endif
