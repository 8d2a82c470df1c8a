/* Some boards' wrappers correct the machine id that their loader passes. */
#ifndef HOST_KERNEL_MACHINE_ID_H
#define HOST_KERNEL_MACHINE_ID_H

#include "host/kernel/code.h"
#include "host/util/optional.h"

struct machine_id {
    struct optional forced; /* whatever the loader passes */
    bool may_change;        /* depending on the loader or the board */
};

/* `end` is the offset at which the wrapper's entry code ends. */
struct machine_id machine_id_read(struct code zimage, size_t end);

#endif
