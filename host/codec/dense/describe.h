/* The symbols that describe tables, models and blocks. Their contexts are topics. */
#ifndef HOST_CODEC_DENSE_DESCRIBE_H
#define HOST_CODEC_DENSE_DESCRIBE_H

#include "host/codec/dense/encoder.h"
#include "host/codec/dense/table.h"

void describe_number(struct bytes *symbols, enum dense_topic topic, uint32_t number);

/* The table of a topic, which takes raw bits only. */
void describe_topic(struct bytes *symbols, const struct table *table);

/* What all its models draw on. */
void describe_part(struct bytes *symbols, const struct part *part);
void describe_model(struct bytes *symbols, const struct model *model, const struct table *tables);

#endif
