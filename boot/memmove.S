/*
 * The move. Newlib's small memmove goes by bytes, and its fast memcpy by unaligned words.
 * In: r0 = to, r1 = from, r2 = size. Out: r0 = to. Clobbers r1-r3 and r12. MMU on or off.
 */
#include "boot/arm.h"

#define BLOCK_SIZE 32

    .syntax unified
FUNCTION(memcpy)
FUNCTION(memmove)
    sub r3, r0, r1
    cmp r3, r2
    blo backwards
    mov r12, r0
    b 2f
1:  ldrb r3, [r1], #1
    strb r3, [r12], #1
2:  orr r3, r1, r12
    tst r3, #3
    bne 5f
    cmp r2, #2 * BLOCK_SIZE
    blo 5f
    push {r4-r10}
    sub r2, r2, #2 * BLOCK_SIZE
3:  .rept 2
    ldmia r1!, {r3-r10}
    stmia r12!, {r3-r10}
    .endr
    subs r2, r2, #2 * BLOCK_SIZE
    bhs 3b
    add r2, r2, #2 * BLOCK_SIZE
    pop {r4-r10}
5:  subs r2, r2, #1
    bhs 1b
    bx lr

backwards:
    add r12, r0, r2
    add r1, r1, r2
    b 2f
1:  ldrb r3, [r1, #-1]!
    strb r3, [r12, #-1]!
2:  orr r3, r1, r12
    tst r3, #3
    bne 5f
    cmp r2, #2 * BLOCK_SIZE
    blo 5f
    push {r4-r10}
    sub r2, r2, #2 * BLOCK_SIZE
3:  .rept 2
    ldmdb r1!, {r3-r10}
    stmdb r12!, {r3-r10}
    .endr
    subs r2, r2, #2 * BLOCK_SIZE
    bhs 3b
    add r2, r2, #2 * BLOCK_SIZE
    pop {r4-r10}
5:  subs r2, r2, #1
    bhs 1b
    bx lr
