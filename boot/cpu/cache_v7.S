/*
 * ARMv7 and later: cleaned by address, which unlike set and way also reaches system caches.
 * See cache.h for the registers.
 */
#include "boot/cpu/arm.h"

#define LINES_PER_ROUND 8

    .syntax unified
    .arch armv7-a
FUNCTION(cache_v7)
    b discard
    b clean
    b clean_last
    b clean_all
    b set_control

/* With r0 = 0, which no SCTLR value is, `clean_last` returns before it would set one. */
clean:
    mov r0, #0
clean_last:
    mrc p15, 0, r3, c0, c0, 1 /* CTR */
    ubfx r3, r3, #16, #4
    mov r12, #4
    lsl r3, r12, r3 /* the shortest line */
    sub r12, r3, #1
    bic r1, r1, r12
    dsb
    sub r2, r2, r1
    subs r2, r2, r3, lsl #3
    blo 2f
1:  .rept LINES_PER_ROUND
    mcr p15, 0, r1, c7, c14, 1 /* clean and invalidate line */
    add r1, r1, r3
    .endr
    subs r2, r2, r3, lsl #3
    bhs 1b
2:  adds r2, r2, r3, lsl #3
    beq 4f
3:  mcr p15, 0, r1, c7, c14, 1
    add r1, r1, r3
    subs r2, r2, r3
    bhi 3b
4:  dsb
    cmp r0, #0
    bxeq lr
    b set_control

discard:
    mov r0, #0
    mov r1, #2
    b by_set_and_way
clean_all:
    mrc p15, 1, r1, c0, c0, 1 /* CLIDR */
    ubfx r1, r1, #24, #3      /* levels to the point of coherency */
    lsl r1, r1, #1

/* Walks r1 / 2 levels, innermost first. Invalidates if r0 = 0, else cleans too and sets SCTLR. */
by_set_and_way:
    push {r4-r8}
    dsb
    mov r2, #0 /* level * 2 */
next_level:
    mrc p15, 1, r3, c0, c0, 1
    add r12, r2, r2, lsr #1
    lsr r3, r3, r12
    tst r3, #6 /* has this level a data or unified cache? */
    beq 3f
    mcr p15, 2, r2, c0, c0, 0 /* CSSELR */
    isb
    mrc p15, 1, r3, c0, c0, 0 /* CCSIDR */
    and r4, r3, #7
    add r4, r4, #4        /* where the set goes */
    ubfx r5, r3, #3, #10  /* last way */
    clz r6, r5            /* where the way goes */
    ubfx r7, r3, #13, #15 /* last set */
1:  mov r8, r5
2:  orr r12, r2, r8, lsl r6
    orr r12, r12, r7, lsl r4
    cmp r0, #0
    mcreq p15, 0, r12, c7, c6, 2  /* invalidate */
    mcrne p15, 0, r12, c7, c14, 2 /* clean and invalidate */
    subs r8, r8, #1
    bhs 2b
    subs r7, r7, #1
    bhs 1b
    dsb /* erratum 814220: finish one level before the next */
3:  add r2, r2, #2
    cmp r2, r1
    blo next_level
    pop {r4-r8}
    cmp r0, #0
    bxeq lr

set_control:
    mov r3, lr
    bl forget_code
    mrs r2, cpsr
    and r2, r2, #PSR_MODE
    cmp r2, #PSR_HYP
    beq 1f
    mcr p15, 0, r0, c1, c0, 0
    b 2f
1:  mcr p15, 4, r0, c1, c0, 0 /* HSCTLR; a failed condition need not keep this from trapping */
2:  isb
    mov lr, r3

forget_code:
    mov r1, #0
    dsb
    mcr p15, 0, r1, c7, c5, 0 /* invalidate I-cache */
    mcr p15, 0, r1, c7, c5, 6 /* invalidate predictor */
    mcr p15, 0, r1, c8, c7, 0 /* invalidate TLB */
    dsb
    isb
    bx lr
