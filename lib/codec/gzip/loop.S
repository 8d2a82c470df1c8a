/* The inner loop of inflate, for cores with and without unaligned access. Both are plain ARMv4. */
#include "lib/codec/gzip/entry.h"

    .syntax unified
    .arm

/*
 * `bits` holds the next 32 bits of input after a refill, and zeros above those that are left
 * later. `ahead` is the word below `in`; it starts `gap` bits on. Only the low byte of `gap`
 * counts, as in any shift by a register, so whole entries are subtracted from it.
 */
bits    .req r0
tokens  .req r1
limit   .req r2
out     .req r3
in      .req r4
gap     .req r5
ahead   .req r6
ones    .req r7
extra   .req r8
length  .req r9
entry   .req r10
from    .req r10
fields  .req r11    /* the entry from bit 9 up: a literal, or length << 4 | code bits */
to      .req r12
mask    .req lr     /* unaligned: the index of `tokens`; aligned: 3 << 3 */

#define LENGTH_SHIFT (ENTRY_LENGTH_SHIFT - ENTRY_CODE_BITS_SHIFT)

/* Makes up for at most 32 consumed bits. */
.macro refill scratch
    tst     gap, #0x80
    rsb     \scratch, gap, #0
    movne   bits, ahead, lsr \scratch
    ldrne   ahead, [in], #4
    and     gap, gap, #31
    orr     bits, bits, ahead, lsl gap
.endm

.macro consume if
    mov\if  bits, bits, lsr entry
    sub\if  gap, gap, entry
.endm

.macro look_up unaligned, if
    .if \unaligned
    and\if  entry, bits, mask
    .else
    and\if  entry, bits, ones, lsr #32 - TOKEN_INDEX_BITS
    .endif
    ldr\if  entry, [tokens, entry, lsl #2]
.endm

/* Sets the carry flag for a literal. */
.macro classify
    movs    fields, entry, lsr #ENTRY_BYTE_SHIFT
.endm

/* Consumes an entry whose code bits are in `fields`; from = \origin - its distance. */
.macro read_source origin
    bic     extra, bits, ones, lsl entry
    consume
    sub     from, \origin, entry, lsr #ENTRY_BASE_SHIFT
    sub     from, from, extra, lsr fields
.endm

/* Stores \word at `to`, but for as many low bits as `fields` says. */
.macro store_first_word word, scratch
    and     \word, \word, ones, lsl fields
    bic     \scratch, \scratch, ones, lsl fields
    orr     \word, \word, \scratch
    str     \word, [to], #4
.endm

.macro copy_two_bytes
    ldrb    extra, [from], #1
    ldrb    length, [from], #1
    strb    extra, [to], #1
    strb    length, [to], #1
.endm

/*
 * uint32_t NAME(struct gzip_cursor *cursor, const uint32_t *tokens, const uint8_t *limit)
 *
 * Decodes until the output has passed `limit`, or up to a code that the tables lack. Returns the
 * length of the match if that code is a distance, and otherwise 0. Needs 32 KiB of output behind
 * it. Writes less than 300 bytes past `limit`, and less than 20 past what it has decoded.
 * Follows the AAPCS.
 */
.macro inflate_loop name, unaligned
    .global \name
    .type   \name, %function
\name:
    push    {r0, r4-r11, lr}
    ldm     r0, {in, gap, to}
    mov     out, to
    mov     extra, gap, lsr #5
    add     in, in, extra, lsl #2
    ldr     ahead, [in], #4
    and     gap, gap, #31
    rsb     gap, gap, #0
    mov     bits, #0
    mvn     ones, #0
    add     limit, limit, #1
    .if \unaligned
    mov     mask, ones, lsr #32 - TOKEN_INDEX_BITS
    .else
    mov     mask, #3 << 3
    .endif
    b       .Lrefill\@

.Lmatch_after_two_literals\@:
    refill  extra
.Lmatch\@:
    cmp     limit, out
    andshi  length, fields, #15 << LENGTH_SHIFT
    bls     .Lnot_short\@
    and     fields, fields, #15
    .if \unaligned
    read_source out
    ldr     extra, [from]
    ldr     to, [from, #4]
    refill  fields
    look_up \unaligned
    str     extra, [out]
    str     to, [out, #4]
    add     out, out, length, lsr #LENGTH_SHIFT
    .else
    /* In ARM code nine distances in ten are whole words. Three words hold any short match. */
    bic     to, out, #3
    read_source to
    refill  extra
    and     fields, mask, out, lsl #3
    add     out, out, length, lsr #LENGTH_SHIFT
    tst     from, #3
    bne     .Lshort_bytes
    ldm     from, {extra, length, entry}
    stmib   to, {length, entry}
    ldr     length, [to]
    look_up \unaligned
    store_first_word extra, length
    .endif
.Lclassify\@:
    classify
    .if \unaligned
    /* Whether a literal comes first is a toss-up, and these cores pay dearly for a wrong guess. */
    consume cs
    look_up \unaligned, cs
    strbcs  fields, [out], #1
    .else
    bcc     .Lmatch\@
    consume
    look_up \unaligned
    strb    fields, [out], #1
    .endif
    classify
    bcc     .Lmatch\@
    consume
    look_up \unaligned
    strb    fields, [out], #1
    classify
    bcc     .Lmatch_after_two_literals\@
.Llast_literal\@:
    consume
    strb    fields, [out], #1
.Lrefill\@:
    refill  extra
    look_up \unaligned
    cmp     limit, out
    bhi     .Lclassify\@
    b       .Lleave

.Lrare_literal\@:
    cmp     entry, #0
    mov     fields, entry, lsr #ENTRY_BASE_SHIFT
    bne     .Llast_literal\@
    b       .Lleave

.Lnot_short\@:
    cmp     limit, out
    bls     .Lleave
    ands    fields, fields, #15
    beq     .Lrare_literal\@
    bic     extra, bits, ones, lsl entry
    consume
    mov     length, entry, lsr #ENTRY_BASE_SHIFT
    add     length, length, extra, lsr fields
    refill  extra
    orr     entry, bits, ones, lsl #DISTANCE_INDEX_BITS
    ldr     entry, [tokens, entry, lsl #2]
    mov     to, out
    movs    fields, entry, lsr #ENTRY_CODE_BITS_SHIFT
    beq     .Lleave_in_match
    and     fields, fields, #15
    read_source out
    add     out, out, length
    sub     fields, to, from
    .if \unaligned
    cmp     fields, #4
    blo     .Lnot_words\@
    ldr     extra, [from], #4
    str     extra, [to], #4
    .else
    tst     fields, #3
    bne     .Lnot_words\@
    and     fields, mask, to, lsl #3
    bic     from, from, #3
    bic     to, to, #3
    ldr     extra, [from], #4
    ldr     length, [to]
    store_first_word extra, length
    .endif
    /* A word at a time, since the distance may be 4. */
1:  .rept 3
    ldr     extra, [from], #4
    str     extra, [to], #4
    .endr
    cmp     to, out
    blo     1b
    refill  extra
    look_up \unaligned
    b       .Lclassify\@

.Lnot_words\@:
    cmp     fields, #1
    beq     2f
1:  copy_two_bytes
    copy_two_bytes
    cmp     to, out
    blo     1b
    b       .Lrefill\@

2:  ldrb    extra, [from]
    .rept 3
    strb    extra, [to], #1
    .endr
    bic     to, to, #3
    orr     extra, extra, extra, lsl #8
    orr     extra, extra, extra, lsl #16
    mov     length, extra
    mov     entry, extra
    mov     fields, extra
1:  stmia   to!, {extra, length, entry, fields}
    cmp     to, out
    blo     1b
    b       .Lrefill\@

    .if !\unaligned
.Lshort_bytes:
    add     from, from, fields, lsr #3
    add     to, to, fields, lsr #3
    .rept SHORT_MATCH_MAX_LENGTH / 2
    copy_two_bytes
    .endr
    look_up \unaligned
    b       .Lclassify\@
    .endif
    .size   \name, . - \name
.endm

    .text
    inflate_loop gzip_loop_unaligned, 1
    inflate_loop gzip_loop_aligned, 0

.Lleave:
    mov     length, #0
.Lleave_in_match:
    ldr     r0, [sp], #4
    ldr     extra, [r0]
    sub     in, in, extra
    mov     gap, gap, lsl #24
    mov     in, in, lsl #3
    sub     in, in, gap, asr #24
    sub     r2, in, #32
    stmib   r0, {r2, out}
    mov     r0, length
    pop     {r4-r11, lr}
    bx      lr

/*
 * void gzip_copy_forward(uint8_t *to, const uint8_t *from, const uint8_t *to_end)
 *
 * Copies between any alignments by aligned accesses. Reads and writes up to 20 bytes too many;
 * `to` may overlap `from` if it is that far below. Follows the AAPCS.
 */
    .global gzip_copy_forward
    .type   gzip_copy_forward, %function
gzip_copy_forward:
    push    {r4-r8}
1:  tst     r0, #3
    ldrbne  r3, [r1], #1
    strbne  r3, [r0], #1
    bne     1b
    and     r3, r1, #3
    bic     r1, r1, #3
    mov     r3, r3, lsl #3
    rsb     r12, r3, #32
    ldr     r8, [r1], #4
2:  mov     r4, r8, lsr r3
    ldmia   r1!, {r5-r8}
    orr     r4, r4, r5, lsl r12
    mov     r5, r5, lsr r3
    orr     r5, r5, r6, lsl r12
    mov     r6, r6, lsr r3
    orr     r6, r6, r7, lsl r12
    mov     r7, r7, lsr r3
    orr     r7, r7, r8, lsl r12
    stmia   r0!, {r4-r7}
    cmp     r0, r2
    blo     2b
    pop     {r4-r8}
    bx      lr
    .size   gzip_copy_forward, . - gzip_copy_forward
