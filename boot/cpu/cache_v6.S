/* ARM11: cleaned whole. See cache.h for the registers. */
#include "boot/cpu/arm.h"

    .syntax unified
FUNCTION(cache_v6)
    b cache_v4_discard
    bx lr
    b clean_all
    b clean_all
    b set_control

clean_all:
    mov r1, #0
    mcr p15, 0, r1, c7, c14, 0 /* clean and invalidate D-cache */
    mcr p15, 0, r1, c7, c15, 0 /* the same for a unified cache */
set_control:
    mov r3, lr
    bl forget_code
    mcr p15, 0, r0, c1, c0, 0
    mcr p15, 0, r1, c7, c5, 4 /* flush prefetch buffer */
    mov lr, r3

/* Out: r1 = 0. */
forget_code:
    mov r1, #0
    mcr p15, 0, r1, c7, c10, 4 /* drain write buffer */
    /* Erratum 411920: a single invalidation can fail, and the next 11 instructions must idle. */
    .rept 4
    mcr p15, 0, r1, c7, c5, 0 /* invalidate I-cache */
    .endr
    .rept 11
    mov r0, r0
    .endr
    mcr p15, 0, r1, c7, c5, 6 /* invalidate predictor */
    mcr p15, 0, r1, c8, c7, 0 /* invalidate TLBs */
    mcr p15, 0, r1, c7, c10, 4
    mcr p15, 0, r1, c7, c5, 4
    bx lr
