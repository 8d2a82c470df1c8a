/*
 * The loop for NEON; sequences.h describes it. It needs the MMU on and unaligned access. Copies are
 * wider than the lengths ask, and what they write too much is overwritten later.
 */
#include "lib/codec/lz4/sequences.h"
#include "lib/cpu_features.h"
#include "lib/image/checksum_neon.h"

    .syntax unified
    .arch armv7-a
    .object_arch armv4
    .fpu neon
    .section .text.lz4_neon, "ax"

/* Some 400 cycles of decoding, to outlast a read from RAM. The checksum reads input first. */
#define OUT_AHEAD 192
#define IN_AHEAD (LZ4_OVERRUN + LZ4_NEON_PIECE_SIZE + 192)

/* The bytes in two NEON registers. */
#define WIDE_COPY 32
    .if WIDE_COPY != LZ4_COPY_WIDTH
    .error "lz4_copy_neon takes steps of another width"
    .endif

/*
 * lz4_copy with NEON. A pattern is only stored, so that the core can write whole lines without
 * reading them first.
 *
 * In:       r0 = to, r1 = from, r2 = size
 * Clobbers: r0-r3, q8-q9
 */
    .globl lz4_copy_neon
    .type lz4_copy_neon, %function
lz4_copy_neon:
    sub r3, r0, r1
    cmp r3, #WIDE_COPY
    beq 2f
1:  vld1.8 {q8-q9}, [r1]!
    pld [r1, #OUT_AHEAD]
    subs r2, r2, #WIDE_COPY
    vst1.8 {q8-q9}, [r0]!
    bhi 1b
    bx lr
2:  vld1.8 {q8-q9}, [r1]
3:  subs r2, r2, #WIDE_COPY
    vst1.8 {q8-q9}, [r0]!
    bhi 3b
    bx lr
    .size lz4_copy_neon, . - lz4_copy_neon

/* q8 and q9 carry the data. The checksum has its own registers, and borrows these. */
in          .req r0
out         .req r1
in_stop     .req r2
token       .req r3
literals    .req r4
length      .req r5
next_length .req r6
end         .req r6
offset      .req r7
from        .req r8
features    .req r9
out_stop    .req r10
cursor      .req r11

    .macro match_length length
    and \length, token, #LZ4_EXTENDED
    add \length, \length, #LZ4_MIN_MATCH
    .endm

/*
 * A sequence is short if its literals fit one register with no length byte, its match fits one
 * too, and the match does not overlap its own output. It is open once it has been read as if it
 * were short: `token`, `literals`, `offset` and a length are set, q8 holds the literals, `in` is
 * past the offset, and nothing is written yet.
 *
 * This writes an open short sequence and opens the next, interleaved so that no load is used at
 * once. `out` less the next offset is a few bytes short of the next source, and so mostly in its
 * cache line: that PLD has the 16 cycles that the second level of cache needs.
 */
    .macro short_sequence length, next_length, stream:vararg
    ldrb token, [in], #1
    vst1.8 {q8}, [out], literals
    lsr literals, token, #4
    and \next_length, token, #LZ4_EXTENDED
    sub from, out, offset
    add \next_length, \next_length, #LZ4_MIN_MATCH
    vld1.8 {q8}, [in], literals
    ldrh offset, [in], #2
    cmp literals, #LZ4_EXTENDED - 1
    vld1.8 {q9}, [from]
    pld [out, -offset]
    cmpls \next_length, #LZ4_SHORT_MATCH
    .ifnb \stream
    pld \stream
    .endif
    vst1.8 {q9}, [out], \length
    cmpls \next_length, offset
    bhi detour
    .endm

/*
 * The cursor is at least LZ4_MAX_OFFSET bytes into the output, so any offset is safe. The sum
 * stands at LZ4_OVERRUN past in_stop, and stays so. Only long or overlapping matches and new pieces
 * look at out_stop. A sequence with two length bytes in a row, or offset 0, is left to the caller.
 *
 * In:       r0 = cursor, r1 = struct checksum_state, r2 = features
 * Clobbers: r0-r3, ip, q0-q13
 */
    .globl lz4_run_neon
    .type lz4_run_neon, %function
lz4_run_neon:
    push {r1, r4-r11, lr}
    mov features, r2
    mov cursor, r0
    mov r0, r1
    bl checksum_neon_open
    ldm cursor, {in, out, in_stop}
    ldr out_stop, [cursor, #CURSOR_OUT_STOP]
    b start_piece

/* The open sequence is not short. */
detour:
    cmp literals, #LZ4_EXTENDED
    beq many_literals
    vst1.8 {q8}, [out], literals
    match_length length
any_match:
    sub from, out, offset
    cmp length, #LZ4_LONG_MATCH
    ldrbeq ip, [in], #1
    vld1.8 {q8-q9}, [from]!
    pld [out, #OUT_AHEAD + 16]
    addeq length, length, ip
    cmp length, #WIDE_COPY
    cmpls length, offset
    bhi long_match
    vst1.8 {q8-q9}, [out], length
open_sequence:
    ldrb token, [in], #1
    cmp in, in_stop
    pld [out, #OUT_AHEAD]
    lsr literals, token, #4
    match_length length
    vld1.8 {q8}, [in], literals
    ldrh offset, [in], #2
    bhi end_piece
    cmp literals, #LZ4_EXTENDED - 1
    cmpls length, #LZ4_SHORT_MATCH
    cmpls length, offset
    bhi detour

/* Four sequences take about 24 bytes and give 40, and a cache line may be as short as 32. */
short_sequences:
    short_sequence length, next_length, [out, #OUT_AHEAD]
    short_sequence next_length, length, [in, #IN_AHEAD]
    short_sequence length, next_length, [out, #OUT_AHEAD]
    short_sequence next_length, length
    cmp in, in_stop
    bls short_sequences

/* Goes back to the token of the open sequence, and sums another piece if there is room. */
end_piece:
    sub in, in, literals
    sub in, in, #3
    ldr end, [cursor, #CURSOR_IN_END]
    add from, in_stop, #LZ4_OVERRUN
    sub end, end, from
    cmp end, #LZ4_NEON_PIECE_SIZE
    cmphs out_stop, out
    blo stop
    add in_stop, in_stop, #LZ4_NEON_PIECE_SIZE
    mov length, #LZ4_NEON_PIECE_SIZE / CHECKSUM_ROW_SIZE
1:  subs length, length, #1
    checksum_neon_row from
    bne 1b
start_piece:
    tst features, #FEATURE_ONE_CACHE_LEVEL
    blne lz4_scout
    b open_sequence

/* The open sequence has a length byte where its literals were taken to start. */
many_literals:
    ldrb ip, [in, #-(LZ4_EXTENDED + 2)]
    sub in, in, #LZ4_EXTENDED + 1
    pld [in, #IN_AHEAD]
    pld [out, #OUT_AHEAD + 16]
    match_length length
    add literals, ip, #LZ4_EXTENDED
    cmp ip, #WIDE_COPY - LZ4_EXTENDED
    bhi long_literals
    vld1.8 {q8-q9}, [in], literals
    ldrh offset, [in], #2
    vst1.8 {q8-q9}, [out], literals
after_literals:
    cmp length, #LZ4_SHORT_MATCH
    cmpls length, offset
    bhi any_match
    mov literals, #0                    @ what is left is an open short sequence
    cmp in, in_stop
    bls short_sequences
    sub from, out, offset
    vld1.8 {q9}, [from]
    vst1.8 {q9}, [out], length
    b open_sequence

long_literals:
    cmp ip, #LZ4_MORE_LENGTH
    subeq in, in, #2
    beq stop
    add end, out, literals
    mov from, in
    add in, in, literals
1:  vld1.8 {q8-q9}, [from]!
    pld [from, #IN_AHEAD]
    pld [out, #OUT_AHEAD + 48]
    vst1.8 {q8-q9}, [out]!
    cmp out, end
    blo 1b
    ldrh offset, [in], #2
    mov out, end
    b after_literals

/* The match is longer than q8-q9, which hold its start, or it overlaps its own output. */
long_match:
    sub ip, length, #LZ4_LONG_MATCH
    cmp ip, #LZ4_MORE_LENGTH
    cmpne offset, #0
    beq leave_sequence
    add end, out, length
    cmp offset, #WIDE_COPY
    blo near_match
    vst1.8 {q8-q9}, [out]!
copy_to_end:
    vld1.8 {q8-q9}, [from]!
    pld [out, #OUT_AHEAD + 16]
    vst1.8 {q8-q9}, [out]!
    cmp out, end
    blo copy_to_end
    mov out, end
    cmp out, out_stop
    blo open_sequence
    b stop

/* Each copy of the pattern doubles it. */
near_match:
    sub from, out, offset
1:  vld1.8 {q8-q9}, [from]
    vst1.8 {q8-q9}, [out], offset
    lsl offset, offset, #1
    cmp offset, #WIDE_COPY
    blo 1b
    b copy_to_end

/* Goes back from the end of a sequence, whose literals are written, to its token. */
leave_sequence:
    sub out, out, literals
    sub in, in, literals
    cmp length, #LZ4_LONG_MATCH
    subhs in, in, #1
    cmp literals, #LZ4_EXTENDED
    subhs in, in, #1
    sub in, in, #3
stop:
    stm cursor, {in, out, in_stop}
    pop {r0}
    bl checksum_neon_close
    pop {r4-r11, pc}
    .size lz4_run_neon, . - lz4_run_neon
