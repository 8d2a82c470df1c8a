/*
 * Macros for tokens.S that put `value` into the operand of `word`, as dense_with_operand does. The
 * unit ends at `out`, and a position is an address. They clobber `value`, r1, r2 and the flags.
 */
/* clang-format off */

@ Replaces the bits \mask of `word` by those of `value` under \shift.
.macro replace mask, shift:vararg
    eor     r1, word, value, \shift
    and     r1, r1, #\mask
    eor     word, word, r1
.endm

@ Replaces the low \count bits of `word` by those of `value`.
.macro replace_low count
    lsr     word, word, #\count
    orr     word, word, value, lsl #32 - \count
    ror     word, word, #32 - \count
.endm

@ value = its offset from the PC, which reads as \lead past the unit, shifted right by \shift.
.macro make_relative lead, shift
    sub     value, value, out
    .if \lead
    sub     value, value, #\lead
    .endif
    .if \shift
    asr     value, value, #\shift
    .endif
.endm

.macro insert_pointer shape
    mov     word, value
.endm

.macro insert_arm_branch shape
    make_relative 4, 0
    and     word, word, #0xff000000
    lsl     value, value, #6
    orr     word, word, value, lsr #8
.endm

.macro insert_arm_load shape
    make_relative 4, 0
    replace_low 12
.endm

@ r2 = where the high half for the register of a MOVW or MOVT is kept. Keeps the flags and `value`.
.macro locate_high_half shape
    add     r2, model, #AT(MODEL_HIGH_HALVES)
    .ifc \shape, word
    and     r1, word, #0xf000
    add     r2, r2, r1, lsr #12 - 2
    .else
    and     r1, word, #0xf00
    add     r2, r2, r1, lsr #8 - 2
    .endif
.endm

.macro insert_movt shape
    .ifc \shape, word
    replace 0xf0000, lsl #4
    replace_low 12
    .else
    replace 0xf0000, lsl #4
    replace 0x4000000, lsl #15
    replace 0x7000, lsl #4
    replace 0xff, lsl #0
    .endif
.endm

.macro insert_movw shape
    locate_high_half \shape
    lsr     r1, value, #16
    str     r1, [r2]
    insert_movt \shape
.endm

.macro insert_branch8 shape
    make_relative 2, 0
    replace 0xff, lsr #1
.endm

.macro insert_branch11 shape
    make_relative 2, 1
    replace_low 11
.endm

.macro insert_thumb_load shape
    add     r1, out, #2
    bic     r1, r1, #3
    sub     value, value, r1
    replace 0xff, lsr #2
.endm

.macro insert_branch20 shape
    make_relative 0, 1
    replace_low 11
    replace 0x3f0000, lsl #5
    replace 0x2000, lsr #4
    replace 0x800, lsr #7
    replace 0x4000000, lsl #7
.endm

@ The unit is built anew, around the bits 15, 14 and 12 that tell B from BL.
.macro insert_branch24 shape
    sub     value, value, out
    and     word, word, #0xd000
    lsl     r1, value, #20
    lsr     r2, value, #12
    orr     word, word, r1, lsr #21
    lsl     r2, r2, #22
    orr     word, word, #0xf0000000
    tst     value, #1 << 24
    orr     word, word, r2, lsr #6
    orrne   word, word, #1 << 26
    mvneq   value, value
    tst     value, #1 << 23
    orrne   word, word, #1 << 13
    tst     value, #1 << 22
    orrne   word, word, #1 << 11
.endm

/* These two give in `value` the target that `word`, a copied call, has at its source. */

.macro copied_target_of_word
    add     value, out, back
    lsl     r1, word, #8
    add     value, value, #4
    add     value, value, r1, asr #6
.endm

.macro copied_target_of_wide
    add     value, out, back
    lsl     r1, word, #21
    lsl     r2, word, #5                @ the sign is on top, and stands in for bits 23 and 22
    add     value, value, r1, lsr #20
    asr     r2, r2, #21
    tst     word, #1 << 13
    eoreq   r2, r2, #1 << 11
    tst     word, #1 << 11
    eoreq   r2, r2, #1 << 10
    add     value, value, r2, lsl #12
.endm
