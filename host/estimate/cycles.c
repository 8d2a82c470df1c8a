#include "host/estimate/cycles.h"

#include <string.h>

/* Each decoder has a row for every core. */
static const struct decoder_model models[] = {
#include "host/estimate/models.inc"
};

enum { MODEL_COUNT = sizeof models / sizeof *models };

const char *cycles_core_name(unsigned index)
{
    bool exists = index < MODEL_COUNT && strcmp(models[index].decoder, models[0].decoder) == 0;

    return exists ? models[index].core : NULL;
}

const struct decoder_model *cycles_find_model(const char *decoder, const char *core)
{
    for (const struct decoder_model *model = models; model < models + MODEL_COUNT; model++)
        if (strcmp(model->decoder, decoder) == 0 && strcmp(model->core, core) == 0)
            return model;
    return NULL;
}

double cycles_estimate(const struct decoder_model *model, struct terms terms)
{
    double cycles = 0;

    for (size_t i = 0; i < TERMS; i++)
        cycles += model->weights[i] * (double)terms.count[i];
    return cycles;
}
