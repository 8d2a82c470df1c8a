/* What an appended tree takes over from the loader's params, as the descriptor's flags say. */
#ifndef LIB_PLAN_MERGE_H
#define LIB_PLAN_MERGE_H

#include "lib/params/cmdline.h"
#include "lib/params/tree.h"

/*
 * A line that starts with the appended tree's own. In this order: `own`, a space if `has_space`,
 * `prefix`, `digit_count` digits, and then whatever is left of the loader's line.
 */
struct joined_line {
    const char *own; /* NULL if the loader's line simply replaces it */
    const char *prefix, *digits;
    uint32_t digit_count;
    bool has_space;
    const char *loader_args; /* the loader's whole line, if the tree is to keep a copy */
};

enum {
    /* The tree's line and the loader's are each joined only if they fit the kernel's limit. */
    JOINED_LINE_SIZE = 2 * MAX_CMDLINE_SIZE,
};

/*
 * Leaves in `merged`, the loader's facts, only what goes into the appended tree, and changes `own`,
 * that tree's facts, to what the kernel will find there. The command line is left to the caller.
 */
void merge_facts(struct facts *merged, enum params_kind source, struct facts *own, uint32_t flags);

/*
 * Fills a zeroed `joined`, if the flags ask to join the tree's line and the loader's. Then
 * cmdline->loader is made empty unless it is to follow.
 */
void merge_lines(struct joined_line *joined, struct cmdline *cmdline, const void *tree, int chosen,
                 uint32_t flags);

/* As cmdline_write, for a joined line. `loader_args` follows the NUL, cut to fit. */
bool merge_write_line(const struct joined_line *joined, const struct cmdline *cmdline,
                      struct range initrd, char *buffer);

#endif
