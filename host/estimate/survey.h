/* What makes an Image quick or slow to decode, counted without compressing it. */
#ifndef HOST_ESTIMATE_SURVEY_H
#define HOST_ESTIMATE_SURVEY_H

#include "host/util/bytes.h"

/* The counts that a decoder's cycles are a weighted sum of. docs/choosing.md explains them. */
enum term {
    TERM_START, /* always 1 */
    TERM_STORED,
    TERM_CODED_NOISE,
    TERM_PACKED,
    TERM_LITERALS,
    TERM_MATCHES,
    TERM_COPIED,
    TERM_FILLED,
    TERMS,
};

struct terms {
    size_t count[TERMS];
};

struct survey {
    size_t image_size;
    struct terms parse;  /* those that the Image alone decides */
    size_t noise_size;   /* of the blocks that look random, as compressed data does */
    struct bytes probes; /* a uint64_t from each of those */
};

/* Needs survey_free. */
struct survey survey_image(struct span image);
void survey_free(struct survey *survey);

/* How much of the noise a stream of this Image, in the codec of that name, has left uncompressed.
 */
size_t survey_stored_size(const struct survey *survey, const char *codec, struct span stream);

struct terms survey_terms(const struct survey *survey, size_t stream_size, size_t stored_size);

/* A yardstick for the size of any stream of `data`: zstd's, at hundreds of megabytes a second. */
size_t survey_yardstick(struct span data);

#endif
