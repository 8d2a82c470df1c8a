/* The checksum of whole rows of 32 words; add_rows in checksum.c is the reference. */
#include "lib/cpu_features.h"
#include "lib/image/checksum_neon.h"

    .syntax unified
    .arch armv5te               @ for PLD alone, which ARMv4 jumps over
    .object_arch armv4
    .section .text.checksum_rows, "ax"

/*
 * For any core, with or without MMU and caches.
 *
 * In:       r0 = struct checksum_state, r1 = first row (word-aligned), r2 = rows (at least one),
 *           r3 = features
 * Clobbers: r1-r3, ip
 */
    .globl checksum_rows_arm
    .type checksum_rows_arm, %function
checksum_rows_arm:
    push {r4-r10, lr}
    mov lr, r3
    ldm r0, {r3-r7}             @ r4:r3 sum, r6:r5 sum of sums, r7 parity
    mov r2, r2, lsl #2          @ quarters of a row
1:  tst lr, #FEATURE_PRELOAD
    beq 2f
    .irp line, 0, 32, 64, 96
    pld [r1, #CHECKSUM_AHEAD + \line]
    .endr
2:  .rept 2
    ldm r1!, {r8-r10, ip}
    .irp word, r8, r9, r10, ip
    adds r3, r3, \word
    adc r4, r4, #0
    eor r7, \word, r7, ror #1
    .endr
    .endr
    sub r2, r2, #1
    tst r2, #3
    bne 2b
    adds r5, r5, r3
    adc r6, r6, r4
    cmp r2, #0
    bne 1b
    stm r0, {r3-r7}
    pop {r4-r10, pc}
    .size checksum_rows_arm, . - checksum_rows_arm

    .arch armv7-a
    .fpu neon

/* into ^= from, each word rotated right. */
    .macro fold into, from, bits
    vshr.u32 q8, \from, #\bits
    vsli.32 q8, \from, #32 - \bits
    veor \into, q8
    .endm

/*
 * In:       r0 = struct checksum_state
 * Out:      q0-q7 = parities of the columns, q12 and q13 = two parts of each sum
 * Clobbers: no core register
 */
    .globl checksum_neon_open
    .type checksum_neon_open, %function
checksum_neon_open:
    .irp zero, q0, q1, q2, q3, q4, q5, q6, q7, d25, d27
    vmov.i32 \zero, #0
    .endr
    vldr d24, [r0]
    vldr d26, [r0, #CHECKSUM_SUM_OF_SUMS]
    bx lr

/*
 * In:       r0-r2 as for checksum_rows_arm
 * Clobbers: r1-r3, ip, q0-q13
 */
    .globl checksum_rows_neon
    .type checksum_rows_neon, %function
checksum_rows_neon:
    mov ip, lr
    bl checksum_neon_open
    mov lr, ip
1:  subs r2, r2, #1
    checksum_neon_row r1
    bne 1b

/*
 * In:       r0 = struct checksum_state, and what checksum_neon_open set
 * Clobbers: r1-r3, ip, q0-q13
 */
    .globl checksum_neon_close
    .type checksum_neon_close, %function
checksum_neon_close:
    vadd.i64 d24, d25
    vadd.i64 d25, d26, d27
    vstm r0, {q12}
    .irp early, q0, q1, q2, q3
    vrev32.16 \early, \early
    .endr
    veor q4, q0
    veor q5, q1
    veor q6, q2
    veor q7, q3
    fold q6, q4, 8
    fold q7, q5, 8
    fold q7, q6, 4
    vpush {q7}                  @ two VMOVs to core registers can hang a Cortex-A12: erratum 821420
    pop {r1-r3, ip}
    eor r2, r2, r1, ror #1
    ldr r1, [r0, #CHECKSUM_PARITY]
    eor r3, r3, r2, ror #1
    eor ip, ip, r3, ror #1
    eor r1, r1, ip
    str r1, [r0, #CHECKSUM_PARITY]
    bx lr
    .size checksum_rows_neon, . - checksum_rows_neon
