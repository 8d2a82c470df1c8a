/*
 * The scout reads a piece of input before it is decoded, and preloads the source of each match.
 * Where a miss in the L1 cache goes all the way to RAM, several misses are then under way at once,
 * instead of each in turn holding up its copy.
 */
#include "lib/codec/lz4/sequences.h"

    .syntax unified
    .arch armv7-a
    .object_arch armv4
    .section .text.lz4_scout, "ax"

in          .req r0
out         .req r1 /* less the LZ4_MIN_MATCH of the last match */
in_stop     .req r2
token       .req r3
literals    .req r4
match       .req r5 /* where the last match goes, and then where it comes from */
offset      .req r6
length      .req ip

/*
 * Needs FEATURE_UNALIGNED and FEATURE_PRELOAD. It reads the sequences that start before
 * LZ4_SCOUT_LEAD past in_stop, and at least one, but stops at two length bytes in a row. It writes
 * nothing.
 *
 * In:       r0 = a token, r1 = where its output will go, r2 = in_stop
 * Clobbers: r3, ip
 */
    .globl lz4_scout
    .type lz4_scout, %function
lz4_scout:
    push {r0-r2, r4-r6, lr}
    add in_stop, in_stop, #LZ4_SCOUT_LEAD
    ldrb token, [in], #1
    mov match, out
    mov offset, #0
    sub out, out, #LZ4_MIN_MATCH

/* Loads go in order, so the last match is preloaded here, while the next token cannot be read. */
next_token:
    lsr literals, token, #4
    and length, token, #LZ4_EXTENDED
    sub match, match, offset
    cmp literals, #LZ4_EXTENDED
    add in, in, literals
    add out, out, #LZ4_MIN_MATCH
    pld [match]
    pld [match, #LZ4_SHORT_MATCH - 1]   @ the copy loads this much, whatever the length
    beq many_literals
after_literals:
    ldrb token, [in, #2]
    ldrh offset, [in], #3
    add match, out, literals
    add out, match, length
    cmp length, #LZ4_EXTENDED
    cmpne in_stop, in
    bhi next_token

    cmp length, #LZ4_EXTENDED           @ if so, `token` is really a length byte
    bne done
    cmp token, #LZ4_MORE_LENGTH
    beq done
    add out, out, token
    add length, token, #LZ4_LONG_MATCH
    ldrb token, [in], #1
    sub lr, match, offset
1:  pld [lr, #LZ4_COPY_WIDTH - 1]
    add lr, lr, #LZ4_COPY_WIDTH
    subs length, length, #LZ4_COPY_WIDTH
    bgt 1b
    cmp in, in_stop
    blo next_token
done:
    pop {r0-r2, r4-r6, pc}

many_literals:
    ldrb token, [in, #-LZ4_EXTENDED]
    add in, in, #1
    cmp token, #LZ4_MORE_LENGTH
    add in, in, token
    add literals, literals, token
    bne after_literals
    b done
    .size lz4_scout, . - lz4_scout
