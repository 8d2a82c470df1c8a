/* The cycles from a zImage's first instruction to the kernel's, as the meter would count them. */
#ifndef HOST_ESTIMATE_CYCLES_H
#define HOST_ESTIMATE_CYCLES_H

#include "host/estimate/survey.h"

/* One decoder on one core. `make fit` writes them to models.inc. */
struct decoder_model {
    const char *decoder; /* a codec with any option, such as "lz4"; or such as "Linux lz4" */
    const char *core;
    double usual_ratio;    /* of its stream to survey_yardstick, for a kernel */
    double weights[TERMS]; /* in cycles */
};

/* Counts from 0 until it returns NULL. */
const char *cycles_core_name(unsigned index);

/* NULL if there is none. */
const struct decoder_model *cycles_find_model(const char *decoder, const char *core);

double cycles_estimate(const struct decoder_model *model, struct terms terms);

#endif
