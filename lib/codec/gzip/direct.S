/*
 * The loops that copy each match as they decode it; loops.h says what they do. They are:
 *
 * gzip_loop_bytes  is plain ARMv4, and makes no unaligned access
 * gzip_loop_words  needs FEATURE_UNALIGNED and FEATURE_PRELOAD
 *
 * In:       r0 = cursor, r1 = tokens, r2 = limit
 * Out:      r0 = 0, or the length of a match whose distance is still to be read
 * Clobbers: as the AAPCS allows
 */
#include "lib/codec/gzip/loops.h"

    .syntax unified
    .arm

/*
 * `bits` holds the next 32 bits of input after a refill, and zeros above those that are left
 * later. `ahead` is the word below `in`; it starts `gap` bits on, which is negative once it has
 * been passed.
 */
bits    .req r0
tokens  .req r1
limit   .req r2
out     .req r3
in      .req r4
gap     .req r5
ahead   .req r6
mask    .req r7     /* of the index, times the size of an entry */
heads   .req r8     /* the two top bits */
entry   .req r9
taken   .req r10    /* the entry's bits */
length  .req r11    /* usually less one, and in its place in an entry */
from    .req r12    /* one past the source, since the tables give a distance less one */
spare   .req lr

/* Makes up for at most 32 consumed bits. Destroys `taken`. */
.macro refill
    rsbs    taken, gap, #0
    movgt   bits, ahead, lsr taken
    ldrgt   ahead, [in], #4
    and     gap, gap, #31
    orr     bits, bits, ahead, lsl gap
.endm

.macro consume
    mov     bits, bits, lsr taken
    sub     gap, gap, taken
.endm

.macro look_up into
    and     \into, mask, bits, lsl #1
    ldrh    \into, [tokens, \into]
.endm

/* Sets `taken`, and clears the carry flag for a literal. */
.macro classify which
    movs    taken, \which, lsr #ENTRY_BITS_SHIFT
.endm

/* Consumes the literal in \this, and looks the next token up into \next. */
.macro literal this, next
    mov     bits, bits, lsr taken
    and     \next, mask, bits, lsl #1
    ldrh    \next, [tokens, \next]
    sub     gap, gap, taken
    strb    \this, [out], #1
.endm

/*
 * Sets `from` by the distance in `entry`, which it destroys. For the words loop it also consumes
 * the entry and refills, all but the last ORR: the two jobs hide each other's latencies.
 */
.macro find_source words
    mov     from, bits, ror taken
    and     spare, heads, entry, lsl #30 - ENTRY_HEAD_SHIFT
    and     entry, entry, #ENTRY_LOW_FIELD
    .if \words
    subs    gap, gap, taken
    orr     from, spare, from, lsr #2
    rsb     spare, gap, #0
    mov     bits, bits, lsr taken
    sub     from, out, from, lsr entry
    movmi   bits, ahead, lsr spare
    and     gap, gap, #31
    ldrmi   ahead, [in], #4
    .else
    orr     from, spare, from, lsr #2
    sub     from, out, from, lsr entry
    .endif
.endm

/*
 * Takes an entry that is neither a literal nor a short match. Leaves the loop, or sets `length` to
 * the plain length, and `entry` and `taken` to the distance's.
 */
.macro read_length
    cmp     limit, out
    cmphi   taken, #0
    bls     .Lleave
    and     entry, entry, #ENTRY_LOW_FIELD
    add     entry, tokens, entry, lsl #2
    ldr     entry, [entry, #LENGTHS_OFFSET]
    mov     from, bits, ror taken
    consume
    refill
    mov     length, from, lsr entry
    mov     spare, bits, lsl #32 - DISTANCE_INDEX_BITS
    add     spare, tokens, spare, lsr #31 - DISTANCE_INDEX_BITS
    sub     spare, spare, #-DISTANCES_OFFSET
    ldrh    spare, [spare]
    add     length, length, entry, lsr #LENGTH_BASE_SHIFT
    movs    taken, spare, lsr #ENTRY_BITS_SHIFT
    beq     .Lleave_in_match
    mov     entry, spare
.endm

/* Repeats the byte below `out` up to `length`, which is an address here. Goes on at \then. */
.macro fill_run then
    ldrb    taken, [out, #-1]
    .rept 3
    strb    taken, [out], #1
    .endr
    bic     out, out, #3
    orr     taken, taken, taken, lsl #8
    orr     taken, taken, taken, lsl #16
    mov     from, taken
    mov     spare, taken
1:  stmia   out!, {taken, from, spare}
    cmp     out, length
    blo     1b
    mov     out, length
    b       \then
.endm

/* Copies from `from` up to `length`, which is an address here, at a distance of 2 or more. */
.macro copy_bytes then
1:  ldrb    spare, [from], #1
    ldrb    taken, [from], #1
    strb    spare, [out], #1
    ldrb    spare, [from], #1
    strb    taken, [out], #1
    ldrb    taken, [from], #1
    strb    spare, [out], #2
    cmp     out, length
    strb    taken, [out, #-1]
    blo     1b
    mov     out, length
    b       \then
.endm

/* `limit` grows by one, so that one condition covers both it and a zero field. */
.macro enter name
    .global \name
    .type   \name, %function
\name:
    push    {r0, r4-r11, lr}
    ldm     r0, {in, gap, from}
    mov     out, from
    mov     spare, gap, lsr #5
    add     in, in, spare, lsl #2
    ldr     ahead, [in], #4
    and     gap, gap, #31
    rsb     gap, gap, #0
    mov     bits, #0
    mov     heads, #3 << 30
    mov     mask, #2 << TOKEN_INDEX_BITS
    sub     mask, mask, #2
    add     limit, limit, #1
.endm

    .text

/*
 * For cores that take a branch cheaply. A refill lasts for three literals, or one and a match.
 * Their caches may not allocate on a write, so a load ahead of the output fetches each line.
 */
    enter   gzip_loop_bytes
    b       .Lbytes_refill

.Lbytes_third_is_match:
    refill
    mov     spare, from
    classify from
.Lbytes_second_is_match:
    mov     entry, spare
.Lbytes_match:
    cmp     limit, out
    andshi  length, entry, #ENTRY_LENGTH_FIELD
    bls     .Lbytes_not_short
    find_source 0
.Lbytes_copy:
    /* The rest of a missed line arrives while the next token is looked up. */
    ldrb    spare, [from, #-1]
    consume
    refill
    look_up entry
    cmp     length, #(4 - 1) << ENTRY_LENGTH_SHIFT
    ldrb    taken, [from]
    strb    spare, [out], #1
    ldrb    spare, [from, #1]
    strb    taken, [out]
    ldrbhs  taken, [from, #2]
    strb    spare, [out, #1]
    ldrb    spare, [out, #OUTPUT_TOUCH]
    strb    taken, [out, #2]
    bhi     .Lbytes_past_four
    add     out, out, length, lsr #ENTRY_LENGTH_SHIFT
.Lbytes_first:
    classify entry
    bcs     .Lbytes_match
.Lbytes_literals:
    literal entry, spare
    classify spare
    bcs     .Lbytes_second_is_match
    literal spare, from
    classify from
    bcs     .Lbytes_third_is_match
    consume
    strb    from, [out], #1
.Lbytes_refill:
    refill
    look_up entry
    ldrb    spare, [out, #OUTPUT_TOUCH]
    cmp     limit, out
    bls     .Lleave
    classify entry
    bcc     .Lbytes_literals
    b       .Lbytes_match

.Lbytes_past_four:
    cmp     length, #(SHORT_MATCH_MAX_LENGTH - 1) << ENTRY_LENGTH_SHIFT
    bhi     .Lbytes_long
    ldrb    spare, [from, #3]
    ldrb    taken, [from, #4]
    strb    spare, [out, #3]
    ldrb    spare, [from, #5]
    strb    taken, [out, #4]
    ldrbeq  taken, [from, #6]
    strb    spare, [out, #5]
    add     out, out, length, lsr #ENTRY_LENGTH_SHIFT
    strbeq  taken, [out, #-1]
    classify entry
    bcc     .Lbytes_literals
    b       .Lbytes_match

.Lbytes_not_short:
    read_length
    find_source 0
    cmp     from, out
    subne   length, length, #1
    movne   length, length, lsl #ENTRY_LENGTH_SHIFT
    bne     .Lbytes_copy
    consume
    add     length, out, length
    fill_run .Lbytes_refill

/* Four bytes are copied. In ARM code nine distances in ten are whole words. */
.Lbytes_long:
    add     length, out, length, lsr #ENTRY_LENGTH_SHIFT
    sub     spare, out, from
    add     out, out, #3
    tst     spare, #3
    biceq   out, out, #3
    sub     from, out, spare
    bne     2f
1:  .rept 2
    ldr     spare, [from], #4
    str     spare, [out], #4
    .endr
    ldr     spare, [from], #4
    ldrb    taken, [out, #OUTPUT_TOUCH]
    str     spare, [out], #4
    cmp     out, length
    blo     1b
    mov     out, length
    b       .Lbytes_first
2:  copy_bytes .Lbytes_first
    .size   gzip_loop_bytes, . - gzip_loop_bytes

/*
 * For cores that pay dearly for a wrong guess, and little for a miss in the first cache. A shift or
 * an address needs its operands a cycle early there, so refills are spread among other work.
 */
    .arch   armv6
    enter   gzip_loop_words
    refill
    look_up entry
    b       .Lwords_first

.Lwords_third_is_match:
    rsbs    from, gap, #0
    and     gap, gap, #31
    mov     entry, spare
    movgt   bits, ahead, lsr from
    ldrgt   ahead, [in], #4
    orr     bits, bits, ahead, lsl gap
.Lwords_match:
    cmp     limit, out
    andshi  length, entry, #ENTRY_LENGTH_FIELD
    bls     .Lwords_not_short
    find_source 1
    ldr     spare, [from, #-1]
    ldr     from, [from, #3]
    orr     bits, bits, ahead, lsl gap
    pld     [out, #OUTPUT_PREFETCH]
    and     entry, mask, bits, lsl #1
    str     spare, [out], #1
    ldrh    entry, [tokens, entry]
    str     from, [out, #3]
    add     out, out, length, lsr #ENTRY_LENGTH_SHIFT
.Lwords_first:
    /* Whether a literal comes first is a toss-up, so it takes no branch. */
    classify entry
    strbcc  entry, [out], #1
    movcc   bits, bits, lsr taken
    subcc   gap, gap, taken
    and     entry, mask, bits, lsl #1
    pld     [in, #INPUT_PREFETCH]
    ldrh    entry, [tokens, entry]
    classify entry
    bcs     .Lwords_match
    literal entry, spare
    classify spare
    bcs     .Lwords_third_is_match
    subs    gap, gap, taken
    rsb     from, gap, #0
    mov     bits, bits, lsr taken
    strb    spare, [out], #1
    movmi   bits, ahead, lsr from
    ldrmi   ahead, [in], #4
    and     gap, gap, #31
    pld     [out, #OUTPUT_PREFETCH]
    cmp     limit, out
    orr     bits, bits, ahead, lsl gap
    look_up entry
    bhi     .Lwords_first
    b       .Lleave

.Lwords_not_short:
    read_length
    find_source 1
    add     length, out, length
    sub     spare, out, from
    orr     bits, bits, ahead, lsl gap
    sub     from, from, #1
    cmp     spare, #4 - 1
    look_up entry
    blo     2f
1:  .rept 4
    ldr     spare, [from], #4
    str     spare, [out], #4
    .endr
    pld     [out, #OUTPUT_PREFETCH]
    cmp     out, length
    blo     1b
    mov     out, length
    b       .Lwords_first
2:  cmp     spare, #0
    beq     3f
    copy_bytes .Lwords_first
3:  fill_run .Lwords_first
    .size   gzip_loop_words, . - gzip_loop_words
    .arch   armv4

/* The cursor's position is that of `ahead`, less `gap`. */
.Lleave:
    mov     length, #0
.Lleave_in_match:
    ldr     r0, [sp], #4
    ldr     spare, [r0]
    sub     in, in, spare
    rsb     in, gap, in, lsl #3
    sub     r2, in, #32
    stmib   r0, {r2, out}
    mov     r0, length
    pop     {r4-r11, pc}
