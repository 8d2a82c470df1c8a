/* The symbols that describe tables, models and blocks. Their contexts are topics. */
#ifndef HOST_CODEC_DENSE_DESCRIBE_H
#define HOST_CODEC_DENSE_DESCRIBE_H

#include "host/codec/dense/encoder.h"
#include "host/codec/dense/table.h"

void describe_number(struct symbols *symbols, enum dense_topic topic, uint32_t number);

/* The table of a topic, which takes raw bits only. */
void describe_topic(struct symbols *symbols, const struct table *table);

void describe_stored(struct symbols *symbols, struct span data);

/* What all its models draw on. */
void describe_part(struct symbols *symbols, const struct part *part);
void describe_model(struct symbols *symbols, const struct model *model, const struct table *tables);

#endif
