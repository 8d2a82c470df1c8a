/* The packing of one kernel, and the steps that settle its recipe. They run in this order. */
#ifndef HOST_PACK_JOB_H
#define HOST_PACK_JOB_H

#include "host/pack/assemble.h"
#include "host/pack/request.h"
#include "host/util/file.h"

struct pack {
    const struct pack_request *request;
    const struct found_kernel *found;
    struct warnings *warnings;
    struct recipe recipe;
};

/* In placement.c: the text offset and the bss size. */
bool pack_settle_facts(struct pack *pack);

/* In inherit.c: the settings with which a repack behaves as its input did. */
void pack_inherit_settings(struct pack *pack);

/* In placement.c, once the options have changed those settings. */
bool pack_settle_zreladdr(struct pack *pack);

/* In rom.c: whether the image runs from ROM; and once it is assembled, whether it can. */
bool pack_settle_rom(struct pack *pack);
bool pack_check_rom(const struct pack *pack, const struct packed *packed);

/* In trees.c: the device trees to append, and the console that they name. */
bool pack_settle_dtbs(struct pack *pack);

#endif
