/* How Linux's own wrapper of a kernel treats appended trees and the loader's ATAGs. */
#ifndef HOST_KERNEL_WRAPPER_H
#define HOST_KERNEL_WRAPPER_H

#include "host/util/bytes.h"

enum wrapper_evidence { LEARNT_FROM_NOTHING, LEARNT_FROM_CODE, LEARNT_FROM_CONFIG };

struct wrapper {
    enum wrapper_evidence evidence;
    uint32_t flags; /* the descriptor's flags with which our stub does the same */
};

/* `code` is Linux's zImage up to its stream, or empty. What that does not tell, IKCONFIG may. */
struct wrapper wrapper_learn(struct span code, struct span image);

#endif
