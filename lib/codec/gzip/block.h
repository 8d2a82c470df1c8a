/* The contents of deflate blocks, once zlib has read their headers. */
#ifndef LIB_CODEC_GZIP_BLOCK_H
#define LIB_CODEC_GZIP_BLOCK_H

#include "lib/codec/codec.h"
#include "lib/codec/gzip/loops.h"
#include "lib/codec/gzip/tables.h"

struct gzip_decoder {
    struct gzip_tables tables;
    struct gzip_cursor cursor;
    uint32_t queue[QUEUE_LENGTH * QUEUED_MATCH_SIZE / 4];
};

void gzip_start_decoder(const struct decode_job *job, struct gzip_decoder *decoder);

/* Decodes tokens up to the end of the block. The code lengths are as for gzip_build_tables. */
bool gzip_decode_block(struct decode_job *job, struct gzip_decoder *decoder,
                       const uint16_t *lengths, uint32_t token_count, uint32_t distance_count);

/* Copies the bytes of a stored block. */
bool gzip_copy_block(struct decode_job *job, struct gzip_decoder *decoder, uint32_t size);

#endif
