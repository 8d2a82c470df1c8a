/* Chooses the matches that cost least, in bytes and in the decoder's cycles together. */
#ifndef HOST_CODEC_LZ4_PARSE_H
#define HOST_CODEC_LZ4_PARSE_H

#include "host/util/bytes.h"

/* At once; prices then fit in 32 bits. */
enum { PARSE_MAX_SIZE = 1 << 20 };
enum { PARSE_MAX_MATCH = UINT16_MAX };

struct placed_match {
    uint32_t position; /* in the block */
    uint16_t length;
    uint16_t offset;
};

/* Appends the placed_match list for bytes `start` to `end` of the block, last first. */
void lz4_parse(struct span block, uint32_t start, uint32_t end, struct bytes *matches);

#endif
