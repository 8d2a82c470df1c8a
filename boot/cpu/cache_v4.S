/* StrongARM, ARM920T, TI925T and XScale: cleaned by address. See cache.h for the registers. */
#include "boot/cpu/arm.h"

#define LINE_SIZE 32
/* The TI925T's. The stub maps it write-through, but a loader need not have. */
#define SHORTEST_LINE_SIZE 16
/* Twice the largest of these caches: reading this much replaces every line. */
#define SWEEP_SIZE 0x10000

    .syntax unified
FUNCTION(cache_v4)
    b cache_v4_discard
    b clean
    b clean_last
    b clean_all
    b cache_v4_set_control

FUNCTION(cache_v4_discard)
    mov r1, #0
    mcr p15, 0, r1, c7, c6, 0 /* invalidate D-cache */
    bx lr

clean:
    bic r1, r1, #LINE_SIZE - 1
1:  mcr p15, 0, r1, c7, c10, 1 /* clean line */
    add r1, r1, #LINE_SIZE
    cmp r1, r2
    blo 1b
    bx lr

clean_last:
    mov r3, lr
    bl clean
    mov lr, r3
    b invalidate

/* From the stack on: the code may be in ROM, which a loader need not have made cacheable. */
clean_all:
    bic r1, sp, #LINE_SIZE - 1
    add r2, r1, #SWEEP_SIZE
1:  ldr r3, [r1], #SHORTEST_LINE_SIZE
    cmp r1, r2
    bne 1b
invalidate:
    mov r1, #0
    mcr p15, 0, r1, c7, c10, 4 /* drain write buffer */
    mcr p15, 0, r1, c7, c6, 0  /* invalidate D-cache */

FUNCTION(cache_v4_set_control)
    mov r1, #0
    mcr p15, 0, r1, c7, c10, 4 /* drain write buffer */
    mcr p15, 0, r1, c7, c5, 0  /* invalidate I-cache, and XScale's predictor */
    mcr p15, 0, r1, c8, c7, 0  /* invalidate TLBs */
    mcr p15, 0, r0, c1, c0, 0
    mcr p15, 0, r1, c8, c7, 0
    /* XScale finishes a CP15 write only when a value read from CP15 is used and a branch taken. */
    mrc p15, 0, r0, c1, c0, 0
    sub pc, lr, r0, lsr #32

/*
 * An unknown core runs uncached, and gets the least that could be right: the sweep if the loader
 * left its caches on, and an invalidated I-cache if it has that on.
 */
FUNCTION(cache_unknown)
    bx lr
    bx lr
    b 1f
    b clean_all
1:  tst r0, #CONTROL_ICACHE
    bne cache_v4_set_control
    bx lr
