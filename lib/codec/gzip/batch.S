/*
 * The loop for cores whose every miss goes to RAM; loops.h says what it does. It needs
 * FEATURE_UNALIGNED and FEATURE_PRELOAD, and works in two phases:
 *
 * 1. Decodes tokens with no branch on their kind. Stores literals, and queues matches.
 * 2. Copies the queued matches in order, each to its exact length, while it prefetches the sources
 *    of those QUEUE_LOOKAHEAD further on.
 *
 * A queued match is three words: the input at its entry, the entry, and its destination. The
 * prefetch replaces the input by the source. Unless the match is short, the entry is that of its
 * distance, with the length in the upper half.
 *
 * In:       r0 = cursor, r1 = tokens, r2 = limit, r3 = queue
 * Out:      r0 = 0, or the length of a match whose distance is still to be read
 * Clobbers: as the AAPCS allows
 */
#include "lib/codec/gzip/loops.h"

    .syntax unified
    .arm
    .arch   armv6
    .object_arch armv4

#define LONG_LENGTH_SHIFT 16
/* A second prefetch this far into a source covers most matches that cross a line. */
#define SOURCE_REACH 6
#define LOOKAHEAD_SIZE (QUEUE_LOOKAHEAD * QUEUED_MATCH_SIZE)

/*
 * `bits` holds the next 32 bits of input after a refill. Of these, `count` (24 to 31) come from
 * below `in`. `ahead` is the word at `in`.
 */
bits    .req r0
tokens  .req r1
limit   .req r2
queue   .req r3
entry   .req r4
out     .req r5
in      .req r6
count   .req r7
ahead   .req r8
mask    .req r9     /* of the index, times the size of an entry */
taken   .req r10    /* the entry's bits */
length  .req r11
spare   .req r12

/* Makes up for `taken` bits, at most 24, that have left `bits`. */
.macro refill
    sub     count, count, taken
    orr     bits, bits, ahead, lsl count
    sub     in, in, count, lsr #3
    orr     count, count, #24
    ldr     ahead, [in, #3]!
.endm

.macro look_up
    and     spare, mask, bits, lsl #1
    ldrh    entry, [tokens, spare]
.endm

/* The carry flag tells a match. Its place gets a byte too, which the copy will overwrite. */
.macro decode_token
    movs    taken, entry, lsr #ENTRY_BITS_SHIFT
    andscs  length, entry, #ENTRY_LENGTH_FIELD
    beq     .Lnot_short
    stmiacs queue!, {bits, entry, out}
    mov     bits, bits, lsr taken
    strb    entry, [out], #1
    look_up
    addcs   out, out, length, lsr #ENTRY_LENGTH_SHIFT
    refill
.endm

    .text
    .global gzip_loop_batch
    .type   gzip_loop_batch, %function
gzip_loop_batch:
    push    {r0, r3-r11, lr}
    ldm     r0, {in, taken, spare}
    mov     out, spare
    add     in, in, taken, lsr #3
    and     taken, taken, #7
    ldr     bits, [in], #3
    ldr     ahead, [in]
    mov     count, #24
    mov     bits, bits, lsr taken
    refill
    mov     mask, #2 << TOKEN_INDEX_BITS
    sub     mask, mask, #2
    look_up
    cmp     out, limit
    bhi     .Ldecoded

.Ldecode:
    decode_token
    pld     [out, #OUTPUT_PREFETCH]
    decode_token
    pld     [in, #INPUT_PREFETCH]
    decode_token
    pld     [queue, #LOOKAHEAD_SIZE]
    decode_token
    cmp     out, limit
    bls     .Ldecode
    b       .Ldecoded

.Lnot_short:
    cmp     taken, #0
    beq     .Ldecoded
    and     entry, entry, #ENTRY_LOW_FIELD
    mov     length, bits, ror taken
    mov     bits, bits, lsr taken
    add     entry, tokens, entry, lsl #2
    uxtb    spare, bits
    sub     lr, tokens, #-DISTANCES_OFFSET
    add     spare, spare, spare
    ldr     entry, [entry, #LENGTHS_OFFSET]
    ldrh    spare, [lr, spare]
    refill
    mov     length, length, lsr entry
    add     length, length, entry, lsr #LENGTH_BASE_SHIFT
    movs    taken, spare, lsr #ENTRY_BITS_SHIFT
    beq     .Lcopy
    /* A match of up to 8 bytes is short after all, if its distance has two extra bits: 9 or more. */
    and     lr, spare, #ENTRY_LOW_FIELD
    cmp     lr, #30 - 2
    cmpls   length, #SHORT_MATCH_MAX_LENGTH
    orrhi   entry, spare, length, lsl #LONG_LENGTH_SHIFT
    addls   entry, spare, length, lsl #ENTRY_LENGTH_SHIFT
    subls   entry, entry, #1 << ENTRY_LENGTH_SHIFT
    stmia   queue!, {bits, entry, out}
    mov     bits, bits, lsr taken
    look_up
    add     out, out, length
    refill
    pld     [out, #OUTPUT_PREFETCH - 32]
    pld     [out, #OUTPUT_PREFETCH]
    cmp     out, limit
    bls     .Ldecode

.Ldecoded:
    mov     length, #0
.Lcopy:
    /* Saves the cursor, and puts the result in its place on the stack. */
    ldr     r0, [sp]
    ldr     spare, [r0]
    sub     in, in, spare
    rsb     r2, count, in, lsl #3
    stmib   r0, {r2, out}
    str     length, [sp]

    .unreq  bits
    .unreq  tokens
    .unreq  limit
    .unreq  entry
    .unreq  out
    .unreq  in
    .unreq  count
    .unreq  ahead
    .unreq  mask
    .unreq  taken
    .unreq  length

/* The second phase. The source is held as one past itself, as the entry gives a distance less one. */
from        .req r0
entry       .req r1
to          .req r2
later_from  .req r4
later_entry .req r5
later_to    .req r6
next        .req r7     /* in the queue, which ends at `queue` */
heads       .req r8     /* the two top bits */
first       .req r9
last        .req r10
offset      .req r11    /* of a short match's last word */

/* Turns the input in `later_from` into the source. ROR heeds only five bits of its count. */
.macro find_source
    mov     spare, later_entry, lsr #ENTRY_BITS_SHIFT
    and     lr, heads, later_entry, lsl #30 - ENTRY_HEAD_SHIFT
    and     later_entry, later_entry, #ENTRY_LOW_FIELD
    mov     later_from, later_from, ror spare
    orr     later_from, lr, later_from, lsr #2
    sub     later_from, later_to, later_from, lsr later_entry
.endm

.macro prefetch_source place:vararg
    str     later_from, \place
    pld     [later_from, #-1]
    pld     [later_from, #SOURCE_REACH - 1]
.endm

    /* The look-ahead runs past the last match, and prefetches from stale ones: PLD cannot fault. */
    ldr     next, [sp, #4]
    cmp     next, queue
    beq     .Lleave
    mov     heads, #3 << 30
    mov     first, next
    add     last, next, #LOOKAHEAD_SIZE
1:  ldm     first, {later_from, later_entry, later_to}
    find_source
    prefetch_source [first], #QUEUED_MATCH_SIZE
    cmp     first, last
    blo     1b
    b       .Lstart

    /* Two words that may overlap cover 4 to 8 bytes. For 3, the byte after them is put back. */
.Lshort:
    mov     offset, offset, lsr #ENTRY_LENGTH_SHIFT
    ldr     first, [from, #-1]!
    subs    offset, offset, #3
    ldrblo  last, [to, #3]
    ldrhs   last, [from, offset]
    find_source
    str     first, [to]
    strhs   last, [to, offset]
    strblo  last, [to, #3]
.Lcopied:
    prefetch_source [next, #LOOKAHEAD_SIZE - QUEUED_MATCH_SIZE]
    cmp     next, queue
    bhs     .Lleave
.Lstart:
    add     spare, next, #LOOKAHEAD_SIZE
    ldmia   next!, {from, entry, to}
    ldm     spare, {later_from, later_entry, later_to}
    pld     [next, #2 * LOOKAHEAD_SIZE]
    ands    offset, entry, #ENTRY_LENGTH_FIELD
    bne     .Lshort

    find_source
    sub     from, from, #1
    sub     spare, to, from
    mov     entry, entry, lsr #LONG_LENGTH_SHIFT
    cmp     spare, #8
    cmphs   entry, #8
    blo     .Lnear
    /* Eight bytes at a time, then the last eight. */
    sub     entry, entry, #8
    add     offset, to, entry
    add     entry, from, entry
1:  ldr     first, [from], #4
    ldr     last, [from], #4
    str     first, [to], #4
    str     last, [to], #4
    cmp     to, offset
    blo     1b
    ldr     first, [entry]
    ldr     last, [entry, #4]
    str     first, [offset]
    str     last, [offset, #4]
    b       .Lcopied

/* Less than eight bytes away, or less than eight long. */
.Lnear:
    add     offset, to, entry
    cmp     spare, #1
    bne     2f
    cmp     entry, #4
    blo     2f
    ldrb    first, [from]
    sub     offset, offset, #4
    orr     first, first, first, lsl #8
    orr     first, first, first, lsl #16
    str     first, [offset]
1:  str     first, [to], #4
    cmp     to, offset
    blo     1b
    b       .Lcopied
2:  ldrb    first, [from], #1
    strb    first, [to], #1
    cmp     to, offset
    blo     2b
    b       .Lcopied

.Lleave:
    pop     {r0, r3-r11, pc}
    .size   gzip_loop_batch, . - gzip_loop_batch
