/* The contents of deflate blocks, once zlib has read their headers. */
#ifndef LIB_CODEC_GZIP_BLOCK_H
#define LIB_CODEC_GZIP_BLOCK_H

#include "lib/codec/codec.h"
#include "lib/codec/gzip/tables.h"

/* loop.S knows the order of the fields. */
struct gzip_cursor {
    const uint32_t *in;
    uint32_t position; /* in bits from `in` */
    uint8_t *out;
};

/* Decodes tokens up to the end of the block. */
bool gzip_decode_block(struct decode_job *job, const struct gzip_tables *tables,
                       struct gzip_cursor *cursor);

/* Copies the bytes of a stored block. */
bool gzip_copy_block(struct decode_job *job, uint32_t size, struct gzip_cursor *cursor);

#endif
