/* Sorts the symbols of a part's blocks into batches, and in each batch into queues. */
#ifndef HOST_CODEC_DENSE_BATCHES_H
#define HOST_CODEC_DENSE_BATCHES_H

#include "host/codec/dense/encoder.h"

/* Symbols that are read one after another. Without a model, their contexts are topics. */
struct passage {
    const struct model *model;
    struct symbols symbols;
};

DECLARE_LIST(passages, struct passage);

/*
 * Adds all that follows the description of the models in the stream; `is_used` says which models
 * those are. Returns the room that the queues of the largest batch take: at most `room`, unless a
 * single block needs more.
 */
uint32_t dense_make_batches(const struct part *part, const bool *is_used, uint32_t room,
                            struct passages *passages);

/* The symbols of the last passage, if it has no model, or else of a new one. */
struct symbols *dense_description(struct passages *passages);

#endif
