/* Packing with several codecs in turn: to compare them, or to find the best that fits. */
#ifndef HOST_PACK_CHOOSE_H
#define HOST_PACK_CHOOSE_H

#include "host/pack/repack.h"

/* One way to pack, and what came of it. */
struct trial {
    struct variant variant;
    struct bytes name; /* the variant, as it is given after --codec */
    bool is_tried, is_packed;
    struct bytes stream; /* if it was encoded ahead */
    struct bytes file;
    struct warnings warnings;
    struct cost cost;
    size_t container_size; /* the bytes of the file that are in no zImage */
};

struct trials {
    struct trial *list; /* one for each variant of each codec */
    size_t count;
    struct survey survey; /* of the main kernel */
};

/*
 * Packs with every variant, and fails only if all do: one may lack room, in ROM, where another has
 * it. Each that is left out gets a warning. `trials` needs trials_free either way.
 */
bool trials_run_all(struct trials *trials, const struct repack_job *job, struct warnings *warnings);

/* Of those that are packed and fit, the one that starts soonest on the request's board; or NULL. */
const struct trial *trials_soonest(const struct trials *trials, const struct pack_request *request);
void trials_free(struct trials *trials);

/*
 * Fills the empty `out` with the codec that the request names or lets us choose, within its
 * max_size. Sets `variant` to the one used, or to that of the smallest file if none fits.
 */
bool choose_and_repack(const struct repack_job *job, struct warnings *warnings,
                       struct variant *variant, struct bytes *out);

#endif
