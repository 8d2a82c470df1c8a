/* A board as a loader leaves it, and an examiner of plans that knows only Linux's rules. */
#ifndef TESTS_UNIT_SCENARIO_H
#define TESTS_UNIT_SCENARIO_H

#include "lib/plan/plan.h"

#define SCENARIO_LOST_BYTE "a byte was lost"

/* The largest bank that can be replayed on real bytes. */
enum { SCENARIO_BYTES = 3 << 20 };
enum { SCENARIO_MAX_BANKS = 3, SCENARIO_MAX_RESERVATIONS = 24 };

struct scenario {
    uint32_t base, text_offset, image_size, bss_size, lead, workspace_size;
    struct range stub, superseded, objects[OBJECT_COUNT];
    bool has_atags;
    uint32_t params_growth, params_growth_if_initrd_moves;
    uint32_t bank_count; /* none if the loader gives no map */
    struct range banks[SCENARIO_MAX_BANKS];
    uint32_t reservation_count;
    struct range reservations[SCENARIO_MAX_RESERVATIONS];
    enum reservation kinds[SCENARIO_MAX_RESERVATIONS];
};

/* An image's header and descriptor, which are all that the layout reads of it. */
struct scenario_image {
    struct piggy_header header;
    uint32_t descriptor[sizeof(struct descriptor) / 4 + 1];
};

/* Returns the descriptor, for the caller to add to. */
struct descriptor *scenario_image(const struct scenario *scenario, struct scenario_image *image);
void scenario_layout(const struct scenario *scenario, struct layout *layout);

/* The Image, and its bss or the decoder's slack. */
struct range scenario_kernel(const struct scenario *scenario);
bool scenario_is_ram(const struct scenario *scenario, struct range range);
bool scenario_is_reserved(const struct scenario *scenario, struct range range);

/* Why Linux could not use an initrd or params there, or NULL. */
const char *scenario_initrd_flaw(const struct scenario *scenario, struct range initrd);
const char *scenario_params_flaw(const struct scenario *scenario, struct range params,
                                 struct range initrd);

/*
 * Carries the plan out, and returns the first rule that it breaks, or NULL. If `ram` is not NULL,
 * it stands for the first bank, and every byte is really moved and compared; a lost one comes
 * first.
 */
const char *scenario_replay(const struct scenario *scenario, const struct plan *plan,
                            const struct range_set *declared_writes, uint8_t *ram);

#endif
