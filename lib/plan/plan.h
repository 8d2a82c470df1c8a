/*
 * The planner: a pure function from a layout to the places of everything, and the moves that
 * get them there. A plan is carried out in this order:
 *
 *   1. The stub is copied to first_work_area, and there saves the new command line.
 *   2. The moves are made, each as by memmove.
 *   3. The params are edited, and may grow to fill their place.
 *   4. If work_area is another place, the stub is copied there.
 *   5. The payload is decoded to zreladdr, using the workspace.
 */
#ifndef LIB_PLAN_PLAN_H
#define LIB_PLAN_PLAN_H

#include "lib/plan/layout.h"

/* Each object moves once, and all but one may be parked on the way. */
enum { MAX_MOVES = 2 * OBJECT_COUNT - 1 };

struct move {
    enum object object;
    struct range from;
    uint32_t to;
};

enum plan_result {
    PLAN_OK,
    PLAN_KERNEL_OUTSIDE_RAM,
    PLAN_NO_ROOM,
};

struct plan {
    struct range places[OBJECT_COUNT];
    struct range first_work_area, work_area, workspace;
    uint32_t move_count;
    struct move moves[MAX_MOVES];
    struct range collision[2]; /* when there is no plan */
};

enum plan_result plan_layout(const struct layout *layout, struct plan *plan);

/* Why there is no plan: a printf format for the four addresses in plan.collision. */
const char *plan_failure_format(enum plan_result result);

/* All that the plan may write, beyond the stub's own first stack. */
void plan_written(const struct layout *layout, const struct plan *plan, struct range_set *written);

#endif
