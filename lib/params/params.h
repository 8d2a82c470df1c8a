/* A device tree or an ATAG list, and what either can say about a boot. */
#ifndef LIB_PARAMS_PARAMS_H
#define LIB_PARAMS_PARAMS_H

#include "lib/plan/range.h"

enum params_kind { PARAMS_NONE, PARAMS_ATAGS, PARAMS_TREE };

struct params {
    enum params_kind kind;
    void *data;
    struct range range; /* where the board has it; on the board, `data` is its start */
};

struct facts {
    const char *cmdline; /* inside the params, or NULL */
    uint32_t pivot;      /* set by the caller: of too many banks, those from here up are kept */
    struct range initrd; /* as given: it may be empty, or end past ADDRESS_LIMIT */
    struct range_set banks;
    bool has_initrd, has_serial;
    bool banks_are_clipped; /* by linux,usable-memory-range */
    bool has_usable_memory; /* that, or a node's linux,usable-memory */
    uint32_t serial_low, serial_high;
};

/* Banks stay as they are listed while there is room. Then those that touch are joined. */
void facts_add_bank(struct facts *facts, struct range bank);

/* What to write into the params. NULL and empty members change nothing. */
struct edits {
    const char *cmdline;
    const char *loader_args;       /* for a tree's /chosen/bootloader-args */
    const struct facts *merged;    /* the loader's banks and serial number, for an appended tree */
    bool drop_banks;               /* of an ATAG list */
    struct range old_initrd;       /* pointers to this range... */
    struct range initrd;           /* ...now point here */
    bool add_initrd;               /* the params get pointers even if they had none */
    struct range old_params_range; /* a tree's reservation of itself is dropped */
};

#endif
