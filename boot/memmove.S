/*
 * Moving and filling memory, with the MMU on or off. Newlib's small routines go by bytes, each of
 * which is a trip to RAM while the caches are off, and its fast ones by unaligned words.
 */
#include "boot/cpu/arm.h"

#define BLOCK_SIZE 32
/* Enough lines on their way to hide the latency of RAM. */
#define PRELOAD_DISTANCE 256

    .syntax unified

/* Loads or stores r3, and steps the pointer upwards (ia) or downwards (db). */
.macro step operation, pointer, size, way
    .ifc \way, ia
    \operation r3, [\pointer], #\size
    .else
    \operation r3, [\pointer, #-\size]!
    .endif
.endm

/* Moves r2 bytes from r1 to r12, and returns. Preloads from r1 + `ahead`, unless that is 0. */
.macro move way, ahead
    b 2f
1:  step ldrb, r1, 1, \way
    step strb, r12, 1, \way
2:  orr r3, r1, r12
    tst r3, #3
    bne 6f
    cmp r2, #2 * BLOCK_SIZE
    blo 5f
    push {r4-r10}
    sub r2, r2, #2 * BLOCK_SIZE
3:  .rept 2
    .if \ahead
    pld [r1, #\ahead]
    .endif
    ldm\way r1!, {r3-r10}
    stm\way r12!, {r3-r10}
    .endr
    subs r2, r2, #2 * BLOCK_SIZE
    bhs 3b
    add r2, r2, #2 * BLOCK_SIZE
    pop {r4-r10}
    b 5f
4:  step ldr, r1, 4, \way
    step str, r12, 4, \way
5:  subs r2, r2, #4
    bhs 4b
    add r2, r2, #4
6:  subs r2, r2, #1
    bhs 1b
    bx lr
.endm

.macro move_either_way distance
    sub r3, r0, r1
    cmp r3, r2
    blo 9f
    mov r12, r0
    move ia, \distance
9:  add r12, r0, r2
    add r1, r1, r2
    move db, -\distance
.endm

/* In: r0 = to, r1 = from, r2 = size. Out: r0 = to. Clobbers r1-r3 and r12. */
    .section .text.memmove, "ax"
FUNCTION(memcpy)
FUNCTION(memmove)
    move_either_way 0

/* In: r0 = memory, r1 = value, r2 = size. Out: r0 = memory. Clobbers r1-r3 and r12. */
    .section .text.memset, "ax"
FUNCTION(memset)
    and r1, r1, #0xff
    orr r1, r1, r1, lsl #8
    orr r1, r1, r1, lsl #16
    mov r3, r1
    mov r12, r0
    b 3f
1:  strb r1, [r12], #1
    b 3f
2:  stmia r12!, {r1, r3}
    sub r2, r2, #8
3:  tst r12, #3
    bne 4f
    cmp r2, #8
    bhs 2b
4:  subs r2, r2, #1
    bhs 1b
    bx lr

/* As memmove. Needs FEATURE_PRELOAD. */
    .arch armv5te
    .object_arch armv4
    .section .text.memmove_preloading, "ax"
FUNCTION(memmove_preloading)
    move_either_way PRELOAD_DISTANCE
