/*
 * The loops for NEON; sequences.h describes them. They need the MMU on and unaligned access.
 * Copies are wider than the lengths ask, and what they write too much is overwritten later.
 */
#include "lib/lz4/sequences.h"

    .syntax unified
    .arch armv7-a
    .object_arch armv4
    .fpu neon
    .section .text.lz4_neon, "ax"

/*
 * In:       r0 = to, r1 = from, r2 = size
 * Clobbers: r0-r2, q0-q1
 */
    .globl lz4_copy_neon
    .type lz4_copy_neon, %function
lz4_copy_neon:
    vld1.8 {q0-q1}, [r1]!
    subs r2, r2, #32
    vst1.8 {q0-q1}, [r0]!
    bhi lz4_copy_neon
    bx lr
    .size lz4_copy_neon, . - lz4_copy_neon

#define SHORT_MATCH 16

in          .req r0
out         .req r1
token       .req r2
literals    .req r3
length      .req r4
next_length .req r5
offset      .req r6
lengths     .req r7
in_stop     .req r8
out_stop    .req r9
from        .req r10
cursor      .req ip
end         .req lr

    .macro few_literals vector
    vld1.8 {\vector}, [in], literals
    ldrh offset, [in], #2
    vst1.8 {\vector}, [out], literals
    .endm

/* Also looks up the next token: early, and into another register, to hide the loads' latency. */
    .macro short_match this, next
    ldrb token, [in], #1
    subs offset, out, offset
    vld1.8 {q1}, [offset]
    ldrb \next, [lengths, token]
    lsrs literals, token, #4
    vst1.8 {q1}, [out], \this
    .endm

/*
 * Defines a loop that copies up to `few` literals through `vector` without a branch. The cursor is
 * at least 65535 bytes into the output, so any offset is safe. Only matches of over 32 bytes look
 * at out_stop. Sequences with two length bytes for their literals are left to the caller.
 *
 * In:       r0 = cursor
 * Out:      r0 = false for a malformed match
 * Clobbers: r1-r3, ip, q0-q1
 *
 * Thumb-2, for CBZ. Every branch is 16 bits wide: a Cortex-A8 can mispredict a 32-bit one that
 * straddles two pages (erratum 657417), and the stub runs at any address.
 */
    .macro quick_loop name, few, vector
    .arm
    .globl \name
    .type \name, %function
\name:
    sub pc, pc, #3              @ the next instruction, in Thumb state
    .thumb
    push {r4-r10, lr}
    mov cursor, r0
    ldr in_stop, [cursor, #CURSOR_IN_STOP]
    ldr out_stop, [cursor, #CURSOR_OUT_STOP]
    ldm cursor, {in, out}
    adr lengths, short_lengths\few
    b.n next_token\few

1:  few_literals \vector
    short_match next_length, length
sort_token\few:
    cbz length, not_short\few
    few_literals \vector
    short_match length, next_length
    cbz next_length, not_short\few
    few_literals \vector
    short_match next_length, length
    cbz length, not_short\few
    few_literals \vector
    short_match length, next_length
    cbz next_length, not_short\few
    cmp in, in_stop
    bls.n 1b
    b.n unread_token\few

not_short\few:
    cmp literals, #\few
    bhi.n more_literals\few
    few_literals \vector
    and length, token, #15
longer_match\few:
    cmp length, #15
    itt eq
    ldrbeq length, [in], #1
    addeq length, #15
    sub from, out, offset
    adds length, #4
    vld1.8 {q0-q1}, [from]!
    cmp length, #32
    it ls
    cmpls length, offset
    bhi.n long_match\few
    vst1.8 {q0-q1}, [out], length
next_token\few:
    ldrb token, [in], #1
    cmp in, in_stop
    ldrb length, [lengths, token]
    lsr literals, token, #4
    bls.n sort_token\few
    b.n unread_token\few

more_literals\few:
    .if \few < 14
    cmp literals, #15
    itt eq
    ldrbeq literals, [in], #1
    addeq literals, #15
    .else
    ldrb literals, [in], #1
    adds literals, #15
    .endif
    cmp literals, #32
    bhi.n long_literals\few
    vld1.8 {q0-q1}, [in], literals
    vst1.8 {q0-q1}, [out], literals
after_literals\few:
    ldrh offset, [in], #2
    and length, token, #15
    cmp length, #SHORT_MATCH - 4
    bhi.n longer_match\few
    adds next_length, length, #4
    short_match next_length, length
    cmp in, in_stop
    bls.n sort_token\few
unread_token\few:
    subs in, #1
stop\few:
    stm cursor, {in, out}
    movs r0, #1
    pop {r4-r10, pc}

long_literals\few:
    cmp literals, #15 + 255
    beq.n 2f
    add end, out, literals
    mov from, in
    add in, literals
    vld1.8 {q0-q1}, [from]!
    vst1.8 {q0-q1}, [out]!
1:  vld1.8 {q0-q1}, [from]!
    vst1.8 {q0-q1}, [out]!
    cmp out, end
    blo.n 1b
    mov out, end
    b.n after_literals\few
2:  subs in, #1                 @ these may reach past what has been summed
    b.n unread_token\few

/* More than 32 bytes, or overlapping. q0-q1 holds the first 32. */
long_match\few:
    cmp length, #19 + 255
    beq.n more_length_bytes\few
length_is_known\few:
    add end, out, length
    cmp offset, #32
    blo.n near_match\few
    vst1.8 {q0-q1}, [out]!
copy_to_end\few:
    vld1.8 {q0-q1}, [from]!
    vst1.8 {q0-q1}, [out]!
    cmp out, end
    blo.n copy_to_end\few
at_end\few:
    mov out, end
    cmp out, out_stop
    blo.n next_token\few
    b.n stop\few

more_length_bytes\few:
    ldr end, [cursor, #CURSOR_IN_END]
1:  ldrb token, [in], #1
    add length, token
    cmp in, end
    bhs.n malformed\few
    cmp token, #255
    beq.n 1b
    ldr end, [cursor, #CURSOR_OUT_END]
    sub end, out
    cmp length, end
    bls.n length_is_known\few
malformed\few:
    movs r0, #0
    pop {r4-r10, pc}

/* Each copy of the pattern doubles it. */
near_match\few:
    sub from, out, offset
    cmp offset, #1
    bls.n fill\few
1:  vld1.8 {q0-q1}, [from]
    vst1.8 {q0-q1}, [out], offset
    lsls offset, #1
    cmp offset, #32
    blo.n 1b
    b.n copy_to_end\few

fill\few:
    blo.n malformed\few
    vld1.8 {d0[], d1[]}, [from]
    vmov q1, q0
1:  .rept 4
    vst1.8 {q0-q1}, [out]!
    .endr
    cmp out, end
    blo.n 1b
    b.n at_end\few

/* For each token, the length of its match if both copies are short, else 0. */
    .balign 4
short_lengths\few:
    .set .Ltoken, 0
    .rept 256
    .if .Ltoken >> 4 <= \few && (.Ltoken & 15) + 4 <= SHORT_MATCH
    .byte (.Ltoken & 15) + 4
    .else
    .byte 0
    .endif
    .set .Ltoken, .Ltoken + 1
    .endr
    .size \name, . - \name
    .endm

    quick_loop lz4_run_neon_narrow, 8, d0
    quick_loop lz4_run_neon_wide, 14, q0
