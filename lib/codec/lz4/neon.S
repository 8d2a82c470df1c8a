/*
 * The loops for NEON; sequences.h describes them. They need the MMU on and unaligned access.
 * Copies are wider than the lengths ask, and what they write too much is overwritten later.
 */
#include "lib/image/checksum_neon.h"
#include "lib/codec/lz4/sequences.h"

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

#define ROW_SIZE 128
#define ROWS_PER_ROUND 4
/* Thumb-2 code grows by less than half, and ARM code by more; judged over some eight pieces. */
#define MEMORY_BITS 3
#define MANY_LITERALS_OUTPUT ((LZ4_PIECE_SIZE << MEMORY_BITS) * 3 / 2)

in          .req r0
out         .req r1
token       .req r2
literals    .req r3
length      .req r4
next_length .req r5
end         .req r5
offset      .req r6
from        .req r3
lengths     .req r7 /* this and the next two belong to the loop in use */
detours     .req r8
loop        .req r9
in_stop     .req r10
recent_out  .req r11 /* trails `out` by the output of the last few pieces */
cursor      .req ip
out_stop    .req lr

    .macro copy_literals vectors:vararg
    vld1.8 {\vectors}, [in], literals
    ldrh offset, [in], #2
    vst1.8 {\vectors}, [out], literals
    .endm

    .macro look_up_token length
    ldrb \length, [lengths, token]
    lsrs literals, token, #4
    .endm

/* Also looks up the next token: early, and into another register, to hide the loads' latency. */
    .macro short_match this, next
    ldrb token, [in], #1
    subs offset, out, offset
    vld1.8 {q15}, [offset]
    look_up_token \next
    vst1.8 {q15}, [out], \this
    .endm

    .macro short_sequence vector, this, next
    copy_literals \vector
    short_match \this, \next
    .endm

    .macro match_length length
    and \length, token, #15
    adds \length, #4
    .endm

/*
 * Defines a loop that copies up to `few` literals through `vector`, and a short match, with no
 * branch but the one that says that they are short. Any other token takes a detour.
 */
    .macro quick_loop few, vector
detour\few:
    tbb [detours, token]
.Ldetours\few:

both_long\few:
    b.n both_long
to_long_literals\few:
    b.n long_literals
to_long_match\few:
    b.n long_match
to_next_piece\few:
    b.n next_piece

    .if \few < 14
some_literals\few:
    copy_literals q14
    match_length next_length
    short_match next_length, length
    cmp in, in_stop
    bls.n loop\few
    b.n next_piece
    .endif

extended_literals\few:
    ldrb literals, [in], #1
    sub next_length, token, #(15 << 4) - 4
    adds literals, #15
    cmp literals, #32
    bhi.n to_long_literals\few
    copy_literals q14-q15
    short_match next_length, length
    cmp in, in_stop
    bls.n loop\few
    b.n next_piece

longer_match\few:
    copy_literals \vector
    match_length length
    b.n 1f
extended_match\few:
    copy_literals \vector
    ldrb length, [in], #1
    adds length, #19
1:  subs from, out, offset
    vld1.8 {q14-q15}, [from]!
    cmp length, #32
    it ls
    cmpls length, offset
    bhi.n to_long_match\few
    ldrb token, [in], #1
    vst1.8 {q14-q15}, [out], length
    look_up_token length
    cmp in, in_stop
    bhi.n to_next_piece\few

/* CBZ reaches only four sequences ahead, so every fourth test jumps over a stepping stone. */
loop\few:
    .rept 3
    cbz length, 1f
    short_sequence \vector, length, next_length
    cbz next_length, 1f
    short_sequence \vector, next_length, length
    cbz length, 1f
    short_sequence \vector, length, next_length
    cbnz next_length, 2f
1:  b.n detour\few
2:  short_sequence \vector, next_length, length
    .endr
    cmp in, in_stop
    bhi.n 1f
    b.n loop\few
1:  b.n next_piece
    .endm

/* Two bytes for each token: the length of its match if it is short, else 0; and its detour. */
    .macro token_tables few
    .balign 4
lengths\few:
    .set .Ltoken, 0
    .rept 256
    .if .Ltoken >> 4 <= \few && (.Ltoken & 15) + 4 <= LZ4_SHORT_MATCH
    .byte (.Ltoken & 15) + 4
    .else
    .byte 0
    .endif
    .set .Ltoken, .Ltoken + 1
    .endr

    .set .Ltoken, 0
    .rept 256
    .if (.Ltoken & 15) + 4 <= LZ4_SHORT_MATCH
      .if .Ltoken >> 4 == 15
        .byte (extended_literals\few - .Ldetours\few) / 2
      .elseif .Ltoken >> 4 > \few
        .byte (some_literals\few - .Ldetours\few) / 2
      .else
        .byte 0
      .endif
    .elseif .Ltoken >> 4 > \few
        .byte (both_long\few - .Ldetours\few) / 2
    .elseif (.Ltoken & 15) == 15
        .byte (extended_match\few - .Ldetours\few) / 2
    .else
        .byte (longer_match\few - .Ldetours\few) / 2
    .endif
    .set .Ltoken, .Ltoken + 1
    .endr
    .endm

    .macro use_loop few
    adr.w lengths, lengths\few
    adr.w loop, loop\few + 1
    .endm

/*
 * The cursor is at least 65535 bytes into the output, so any offset is safe. The sum stands at
 * LZ4_OVERRUN past in_stop, and stays so. Only matches of over 32 bytes and new pieces look at
 * out_stop. Sequences with two length bytes for their literals are left to the caller.
 *
 * In:       r0 = cursor, r1 = struct checksum_state
 * Out:      r0 = false for a malformed match
 * Clobbers: r1-r3, ip, q0-q15
 *
 * Thumb-2, for CBZ and TBB. Every direct branch is 16 bits wide: a Cortex-A8 can mispredict a
 * 32-bit one that straddles two pages (erratum 657417).
 */
    .globl lz4_run_neon
    .type lz4_run_neon, %function
lz4_run_neon:
    push {r1, r4-r11, lr}
    mov cursor, r0
    mov r0, r1
    bl checksum_neon_open
    ldr in_stop, [cursor, #CURSOR_IN_STOP]
    ldr out_stop, [cursor, #CURSOR_OUT_STOP]
    ldm cursor, {in, out}
    adr r2, start + 1
    bx r2

/* In: r4 = the result. */
finish:
    stm cursor, {in, out, in_stop}
    pop {r0}
    bl checksum_neon_close
    mov r0, r4
    pop {r4-r11, pc}

    .thumb
start:
    sub recent_out, out, #MANY_LITERALS_OUTPUT * 7 / 8
    b.n use_narrow_loop

    quick_loop 8, d28

/* Sums a piece, and picks the loop that would have suited the last one. */
next_piece:
    subs in, #1
    ldr end, [cursor, #CURSOR_IN_END]
    add from, in_stop, #LZ4_OVERRUN
    subs end, from
    cmp end, #LZ4_PIECE_SIZE
    blo.n 2f
    cmp out, out_stop
    blo.n 3f
2:  b.n stop
3:  add in_stop, #LZ4_PIECE_SIZE
    movs length, #LZ4_PIECE_SIZE / ROW_SIZE / ROWS_PER_ROUND
    b.n sum_piece

both_long:
    cmp literals, #15
    itt eq
    ldrbeq literals, [in], #1
    addeq literals, #15
    cmp literals, #32
    bhi.n long_literals
    copy_literals q14-q15
    b.n any_match

long_literals:
    cmp literals, #15 + 255
    beq.n leave_sequence
    adds end, out, literals
    adds offset, in, literals
    vld1.8 {q14-q15}, [in]!
    vst1.8 {q14-q15}, [out]!
1:  vld1.8 {q14-q15}, [in]!
    vst1.8 {q14-q15}, [out]!
    cmp out, end
    blo.n 1b
    adds in, offset, #2
    ldrh offset, [offset]
    mov out, end
any_match:
    match_length length
    cmp length, #19
    bne.n 1f
    ldrb token, [in], #1
    add length, token
1:  subs from, out, offset
    vld1.8 {q14-q15}, [from]!
    cmp length, #32
    it ls
    cmpls length, offset
    bhi.n long_match
    vst1.8 {q14-q15}, [out], length
    b.n next_token

/* More than 32 bytes, or overlapping. q14-q15 holds the first 32. */
long_match:
    cmp length, #19 + 255
    beq.n more_length_bytes
length_is_known:
    adds end, out, length
    cmp offset, #32
    blo.n near_match
    vst1.8 {q14-q15}, [out]!
copy_to_end:
    vld1.8 {q14-q15}, [from]!
    vst1.8 {q14-q15}, [out]!
    cmp out, end
    blo.n copy_to_end
at_end:
    mov out, end
    cmp out, out_stop
    bhs.n stop
next_token:
    ldrb token, [in], #1
    look_up_token length
    cmp in, in_stop
    bhi.n next_piece
    bx loop

leave_sequence:                 @ its literals may reach past what has been summed
    subs in, #2
stop:
    movs r4, #1
1:  adr.w r2, finish
    bx r2
malformed:
    movs r4, #0
    b.n 1b

more_length_bytes:
    ldr end, [cursor, #CURSOR_IN_END]
1:  ldrb token, [in], #1
    add length, token
    cmp in, end
    bhs.n malformed
    cmp token, #255
    beq.n 1b
    ldr end, [cursor, #CURSOR_OUT_END]
    subs end, out
    cmp length, end
    bls.n length_is_known
    b.n malformed

/* Each copy of the pattern doubles it. */
near_match:
    subs from, out, offset
    cmp offset, #1
    bls.n fill
1:  vld1.8 {q14-q15}, [from]
    vst1.8 {q14-q15}, [out], offset
    lsls offset, #1
    cmp offset, #32
    blo.n 1b
    b.n copy_to_end

fill:
    blo.n malformed
    vld1.8 {d28[], d29[]}, [from]
    vmov q15, q14
1:  .rept 4
    vst1.8 {q14-q15}, [out]!
    .endr
    cmp out, end
    blo.n 1b
    b.n at_end

    .balign 4
sum_piece:
    .rept ROWS_PER_ROUND
    checksum_neon_row from, LZ4_PIECE_SIZE
    .endr
    subs length, #1
    beq.n 1f
    b.n sum_piece
1:  sub end, out, recent_out
    add recent_out, recent_out, end, lsr #MEMORY_BITS
    cmp end, #MANY_LITERALS_OUTPUT
    bhs.n use_narrow_loop
    use_loop 14
    b.n 1f
use_narrow_loop:
    use_loop 8
1:  add detours, lengths, #256
    b.n next_token

    quick_loop 14, q14
    token_tables 8
    token_tables 14
    .size lz4_run_neon, . - lz4_run_neon
