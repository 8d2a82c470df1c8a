/* From what the loader passed to what the kernel gets: params, command line and initrd. */
#ifndef LIB_PLAN_HANDOVER_H
#define LIB_PLAN_HANDOVER_H

#include "lib/plan/merge.h"
#include "lib/plan/plan.h"

struct handover {
    struct params params;     /* for the kernel: the appended tree, or else the loader's */
    struct params superseded; /* the loader's, if a tree is appended */
    bool is_appended;
    struct facts merged; /* what the appended tree takes over from the superseded params */
    struct cmdline cmdline;
    struct joined_line joined;
    bool rewrites_cmdline, drops_banks, cmdline_names_initrd;
};

/* What the stub has found in RAM. Either may be of the kind PARAMS_NONE. */
struct findings {
    struct scanned_params loaders, appended;
};

/* Chooses the kernel's params, and fills in a zeroed `handover` and the layout. */
void handover_survey(struct handover *handover, const struct findings *found,
                     const struct piggy_header *header, uint32_t load_addr, struct layout *layout);

/* Keeps the new command line in CMDLINE_BUFFER_SIZE bytes, while its sources are still there. */
void handover_save_cmdline(struct handover *handover, const struct layout *layout,
                           const struct plan *plan, char *buffer);

/* Whether this move of the params leaves a tree behind that a later boot would take as appended. */
bool handover_leaves_stale_tree(const struct handover *handover, const struct move *move);

/*
 * Edits the params, which the moves have brought to their place, seen here at `data`. Fails if a
 * tree outgrows what the kernel maps.
 */
bool handover_edit(struct handover *handover, const struct layout *layout, const struct plan *plan,
                   void *data, const char *saved_cmdline);

#endif
