/*
 * What all of dense's assembly shares. It is ARMv4 but for PLD, follows the AAPCS at each function,
 * and runs with the MMU and the caches on or off.
 */
/* clang-format off */
#include "lib/codec/dense/constants.h"
#include "lib/codec/dense/offsets.h"
#include "lib/cpu_features.h"

    .syntax unified
    .arm
    .text
    .balign 4

.macro function name
    .global \name
    .type   \name, %function
\name:
.endm

@ A PLD, which must be reached only on a core that has it.
.macro preload address:vararg
    .arch   armv5te
    pld     \address
    .arch   armv4
.endm

@ A PLD for any core, which the register `features` describes. Clobbers the flags.
.macro try_preload address:vararg
    tst     features, #FEATURE_PRELOAD
    beq     .Lskip\@
    preload \address
.Lskip\@:
.endm

/* The same queue is not wanted again for a few tokens, so it is enough to ask for its next line. */
#define QUEUE_LEAD 16
