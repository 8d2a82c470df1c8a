/* Plays the boot loader for `piggy plan`: makes the device tree or ATAG list that r2 points to. */
#ifndef HOST_CLI_PLAN_LOADER_H
#define HOST_CLI_PLAN_LOADER_H

#include "host/cli/arguments.h"
#include "lib/params/tree.h"

struct loader {
    struct range_set banks; /* of --ram */
    struct range initrd;
    struct range params_place; /* of --dtb-at; empty if that gave no size */
    bool has_params_place;
    const char *params_path;

    struct params params; /* made by loader_make_params; free `data` */
    struct tree_index index;
};

/* Fills a zeroed `loader`. */
void loader_parse(struct loader *loader, const struct arguments *arguments);

/* Where the options name no params, a kernel with an appended tree is given ATAGs. */
bool loader_make_params(struct loader *loader, bool has_appended_tree);

#endif
