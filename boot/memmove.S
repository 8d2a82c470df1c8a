/*
 * The move. Newlib's small memmove goes by bytes, and its fast memcpy by unaligned words.
 * In: r0 = to, r1 = from, r2 = size. Out: r0 = to. Clobbers r1-r3 and r12. MMU on or off.
 */
#include "boot/cpu/arm.h"

#define BLOCK_SIZE 32

    .syntax unified

.macro byte operation, pointer, way
    .ifc \way, ia
    \operation r3, [\pointer], #1
    .else
    \operation r3, [\pointer, #-1]!
    .endif
.endm

/* Moves r2 bytes from r1 to r12, upwards (ia) or downwards (db), and returns. */
.macro move way
    b 2f
1:  byte ldrb, r1, \way
    byte strb, r12, \way
2:  orr r3, r1, r12
    tst r3, #3
    bne 5f
    cmp r2, #2 * BLOCK_SIZE
    blo 5f
    push {r4-r10}
    sub r2, r2, #2 * BLOCK_SIZE
3:  .rept 2
    ldm\way r1!, {r3-r10}
    stm\way r12!, {r3-r10}
    .endr
    subs r2, r2, #2 * BLOCK_SIZE
    bhs 3b
    add r2, r2, #2 * BLOCK_SIZE
    pop {r4-r10}
5:  subs r2, r2, #1
    bhs 1b
    bx lr
.endm

FUNCTION(memcpy)
FUNCTION(memmove)
    sub r3, r0, r1
    cmp r3, r2
    blo backwards
    mov r12, r0
    move ia
backwards:
    add r12, r0, r2
    add r1, r1, r2
    move db
