/* Plays the boot loader for `piggy plan`: makes the device tree or ATAG list that r2 points to. */
#ifndef HOST_CLI_PLAN_LOADER_H
#define HOST_CLI_PLAN_LOADER_H

#include "host/cli/command.h"
#include "lib/params/tree.h"

struct loader {
    struct range_set banks; /* of --ram */
    struct range initrd;
    struct params_place {
        bool is_given;
        struct range range; /* empty if --dtb-at gave no size */
    } params_place;
    const char *params_path;

    struct scanned_params made; /* by loader_make_params; free params.data */
};

/* For a struct loader. */
extern const struct command_option loader_options[];

/* Ends the program if the options do not go together. */
void loader_check_options(const struct loader *loader);

/* Where the options name no params, a kernel with an appended tree is given ATAGs. */
bool loader_make_params(struct loader *loader, bool has_appended_tree);

#endif
