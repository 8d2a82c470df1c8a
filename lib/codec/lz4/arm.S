/*
 * The loops for cores without NEON; sequences.h describes them. Copies are wider than the lengths
 * ask, and what they write too much is overwritten later.
 */
#include "lib/cpu_features.h"
#include "lib/codec/lz4/sequences.h"

    .syntax unified
    .arch armv5te               @ for PLD alone, which only lz4_run_words_preloading has
    .object_arch armv4
    .section .text.lz4_arm, "ax"

/* A load that misses stalls at once, so it need only reach the next line. A PLD needs time. */
#define LOAD_AHEAD 48
#define PRELOAD_AHEAD 128

/* r4-r7 carry the data. */
in          .req r0
out         .req r1
token       .req r2
length      .req r3
in_stop     .req r8
out_stop    .req r9
out_start   .req r10
literals    .req r11
from        .req ip
end         .req lr

/* A step is 4 bytes one by one, or 8 as unaligned words. Loads come first, to hide latency. */
    .macro copy_step step, to, from, at=0
    .if \step == 8
    ldr r4, [\from, #\at]
    ldr r5, [\from, #\at + 4]
    str r4, [\to, #\at]
    str r5, [\to, #\at + 4]
    .else
    ldrb r4, [\from, #\at]
    ldrb r5, [\from, #\at + 1]
    ldrb r6, [\from, #\at + 2]
    ldrb r7, [\from, #\at + 3]
    strb r4, [\to, #\at]
    strb r5, [\to, #\at + 1]
    strb r6, [\to, #\at + 2]
    strb r7, [\to, #\at + 3]
    .endif
    .endm

/* Copies 8 bytes to 8 past `out`, and advances both pointers by 8. */
    .macro copy_next_eight step
    .if \step == 8
    ldr r4, [from, #8]!
    ldr r5, [from, #4]
    str r4, [out, #8]!
    str r5, [out, #4]
    .else
    add from, from, #8
    add out, out, #8
    copy_step 4, out, from
    copy_step 4, out, from, 4
    .endif
    .endm

/* Copies from 8 past `out` until 8 past `end`, and leaves `out` there. */
    .macro copy_rest step
9:  copy_next_eight \step
    cmp out, end
    blo 9b
    add out, end, #8
    .endm

    .macro read_offset step
    .if \step == 8
    ldrh from, [in], #2
    and length, token, #LZ4_EXTENDED
    .else
    ldrb r4, [in, #1]
    ldrb from, [in], #2
    and length, token, #LZ4_EXTENDED
    orr from, from, r4, lsl #8
    .endif
    .endm

    .macro go_on name
    cmp in, in_stop
    cmplo out, out_stop
    blo .Lnext_token_\name
    b stop
    .endm

/*
 * Defines void name(struct lz4_cursor *, const uint8_t *out_start). It checks every sequence, and
 * leaves those with two length bytes in a row or a source less than a step back. A step of 8 needs
 * FEATURE_UNALIGNED, and `preloads` FEATURE_PRELOAD.
 *
 * Before ARMv7, a store that misses the cache does not allocate a line: it goes to RAM by itself,
 * and the next match then misses too. So each sequence first reads ahead of the output.
 *
 * In:       r0 = cursor, r1 = start of the output
 * Clobbers: r0-r3, ip
 */
    .macro quick_loop name, step, preloads
    .globl \name
    .type \name, %function
\name:
    push {r0, r4-r11, lr}
    mov out_start, r1
    ldr in_stop, [r0, #CURSOR_IN_STOP]
    ldr out_stop, [r0, #CURSOR_OUT_STOP]
    ldm r0, {in, out}
.Lnext_token_\name:
    ldrb token, [in], #1
    .if \preloads
    pld [out, #PRELOAD_AHEAD]
    .else
    ldrb literals, [out, #LOAD_AHEAD]
    .endif
    copy_step \step, out, in
    cmp token, #(\step + 1) << 4
    bhs .Lmore_literals_\name
    add in, in, token, lsr #4
    add out, out, token, lsr #4
.Lafter_literals_\name:
    read_offset \step
    cmp from, #\step
    sub from, out, from
    cmppl from, out_start
    bmi leave_sequence          @ by sign, as `from` may have wrapped below address 0
    copy_step \step, out, from
    .if \step == 4
    copy_step 4, out, from, 4
    .endif
    cmp length, #8 - LZ4_MIN_MATCH
    add end, out, length
    bhi .Llonger_match_\name
    add out, end, #LZ4_MIN_MATCH
    go_on \name

.Llonger_match_\name:
    sub end, end, #8 - LZ4_MIN_MATCH
    cmp length, #LZ4_EXTENDED
    bne 1f
    ldrb length, [in]
    cmp length, #LZ4_MORE_LENGTH
    beq leave_sequence
    add in, in, #1
    add end, end, length
1:  copy_rest \step
    go_on \name

.Lmore_literals_\name:
    mov literals, token, lsr #4
    cmp literals, #LZ4_EXTENDED
    bne 1f
    ldrb r4, [in], #1
    cmp r4, #LZ4_MORE_LENGTH
    subeq in, in, #2
    beq stop
    add literals, literals, r4
    copy_step \step, out, in
1:  sub from, in, #8 - \step
    add end, out, literals
    .if \step == 4
    sub out, out, #4
    .endif
    sub end, end, #8
    add in, in, literals
    copy_rest \step
    b .Lafter_literals_\name
    .size \name, . - \name
    .endm

    quick_loop lz4_run_bytes, step=4, preloads=0
    quick_loop lz4_run_words, step=8, preloads=0
    quick_loop lz4_run_words_preloading, step=8, preloads=1

/* Goes back from after the offset to the token. */
leave_sequence:
    cmp token, #LZ4_EXTENDED << 4
    movlo literals, token, lsr #4
    subhs in, in, #1
    sub in, in, literals
    sub in, in, #3
    sub out, out, literals
stop:
    ldr ip, [sp], #4
    stm ip, {in, out}
    pop {r4-r11, pc}

    .macro copy_misaligned step
9:  .irp steps, 0, 1, 2, 3
    copy_step \step, r0, r1, \steps * \step
    .endr
    add r0, r0, #4 * \step
    add r1, r1, #4 * \step
    subs r2, r2, #4 * \step
    bgt 9b
    .endm

/*
 * sequences.h describes it.
 *
 * In:       r0 = to, r1 = from, r2 = size, r3 = features
 * Clobbers: r0-r3, ip; with NEON, q8-q9
 */
    .globl lz4_copy
    .type lz4_copy, %function
lz4_copy:
    tst r3, #FEATURE_NEON
    bne lz4_copy_neon
    push {r4-r9}
    eor ip, r0, r1
    tst ip, #3
    beq 3f
    tst r3, #FEATURE_UNALIGNED
    bne 2f
    copy_misaligned 4
    b 5f
2:  copy_misaligned 8
    b 5f
3:  tst r0, #3
    ldrbne r4, [r1], #1
    subne r2, r2, #1
    strbne r4, [r0], #1
    bne 3b
    sub ip, r0, r1
    cmp ip, #LZ4_COPY_WIDTH
    beq 7f
6:  .rept 2
    ldm r1!, {r4-r7}
    stm r0!, {r4-r7}
    .endr
    subs r2, r2, #LZ4_COPY_WIDTH
    bgt 6b
5:  pop {r4-r9}
    bx lr

7:  ldm r1, {r1, r3-r9}         @ a pattern is only stored, so that no line is read for it
8:  stm r0!, {r1, r3-r9}
    subs r2, r2, #LZ4_COPY_WIDTH
    bgt 8b
    b 5b
    .size lz4_copy, . - lz4_copy
