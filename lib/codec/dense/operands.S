/* The values of operands, and marks. tokens.c has the same in C; units.h names the registers. */
#include "lib/codec/dense/units.h"

family  .req r2

    .global dense_mode_code
dense_mode_code:
    .irp name, copy, mark, recent, popular, absolute, here, caller, local, landmark, landmark
    two_ways_in .L\name
    .endr
    .if . - dense_mode_code != 4 * DENSE_FIRST_NEAR_MODE
    .error  "a mode is missing"
    .endif
    .rept DENSE_MODES - DENSE_FIRST_NEAR_MODE
    two_ways_in .Lnear
    .endr

@ Gives the value of an operand, in any mode but DENSE_MODE_COPY.
@ In: its item in `value`, the address after that in r1, `family`, and `head`, `word` and `out`.
@ Out: `value`, which for the families of positions is an address. Clobbers r1, r2 and `spare`.
function dense_resolve_item
    and     spare, value, #MODE_MASK
    add     spare, model, spare
    ldr     pc, [spare, #AT(MODEL_MODE_CODE)]

@ Starts the code of a mode.
.macro begin name
    preload [r1, #2 * QUEUE_LEAD]
.L\name:
.endm

@ value = `spare` plus the item's offset, which is then remembered. Returns.
.macro add_offset
    and     r1, value, #(1 << DENSE_SCALE_BITS) - 1
    asr     value, value, #DENSE_TAG_BITS
    add     value, spare, value, lsl r1
    remember
.endm

.macro remember
    ldrb    r1, [family, #FAMILY_LATEST]
    add     r1, r1, #1
    and     r1, r1, #DENSE_RECENTS - 1
    strb    r1, [family, #FAMILY_LATEST]
    str     value, [family, r1, lsl #2]
    mov     pc, lr
.endm

@ \address = that of the mark whose number is in its low bits, less AT(MODEL_MARKS).
.macro locate_mark address
    and     \address, \address, #DENSE_MARKS - 1
    add     \address, model, \address, lsl #MARK_SHIFT
    add     \address, \address, #AT(MODEL_MARKS)
.endm

    begin   copy
    mov     pc, lr

    begin   mark
    ldr     spare, [model, #AT(MODEL_NEXT_MARK)]
    tst     value, #DENSE_MARKS / 2 << DENSE_TAG_BITS
    add     spare, spare, value, asr #DENSE_TAG_BITS
    locate_mark spare
    ldr     value, [spare]
    str     out, [spare, #MARK_CALLER]
    movne   pc, lr                      @ it has been passed
    ldr     r1, [model, #AT(MODEL_LAST_WAITER)]
    ldr     r2, [head, #AT(MODEL_SITES + SITE_LATE)]
    add     r1, r1, #1
    and     r1, r1, #DENSE_WAITERS - 1
    str     r1, [model, #AT(MODEL_LAST_WAITER)]
    add     r1, model, r1, lsl #HEAD_SHIFT
    add     r1, r1, #AT(MODEL_WAITERS)
    str     r1, [spare]
    stmia   r1, {value, r2, word, out}
    add     value, out, #DENSE_STAND_IN
    mov     pc, lr

    begin   recent
    ldrb    r1, [family, #FAMILY_LATEST]
    sub     r1, r1, value, asr #DENSE_TAG_BITS
    and     r1, r1, #DENSE_RECENTS - 1
    ldr     value, [family, r1, lsl #2]
    mov     pc, lr

    begin   popular
    ldr     r1, [family, #FAMILY_POPULAR_COUNT]
    ldr     spare, [family, #FAMILY_POPULAR]
    asr     value, value, #DENSE_TAG_BITS
    cmp     value, r1
    ldrlo   value, [spare, value, lsl #2]
    mov     pc, lr

    begin   absolute
    ldrb    spare, [family, #FAMILY_TOP_TABLE]
    add     spare, model, spare, lsl #2
    ldr     r1, [spare, #AT(0)]
    add     r1, r1, #2
    str     r1, [spare, #AT(0)]
    ldrb    spare, [r1, #-2]
    lsl     spare, spare, #DENSE_FIELDS_BITS
    add_offset

    begin   here
    mov     spare, out
    add_offset

    begin   caller
    ldr     spare, [model, #AT(MODEL_NEXT_MARK)]
    sub     spare, spare, #1
    locate_mark spare
    ldr     spare, [spare, #MARK_CALLER]
    add_offset

    begin   near
    ldrb    r1, [family, #FAMILY_LATEST]
    and     spare, value, #MODE_MASK
    add     r1, r1, #DENSE_FIRST_NEAR_MODE
    sub     r1, r1, spare, lsr #DENSE_SCALE_BITS
    and     r1, r1, #DENSE_RECENTS - 1
    ldr     spare, [family, r1, lsl #2]
    add_offset

    begin   local
    push    {r3-r5}
    ldr     r5, [model, #AT(MODEL_PART_START)]
    ldr     r1, [family, #FAMILY_LOCAL]
    ldr     r4, [model, #AT(MODEL_LANDMARK_COUNT)]
    ldr     r3, [model, #AT(MODEL_LANDMARKS)]
    sub     r5, out, r5
1:  cmp     r1, r4
    ldrlo   spare, [r3, r1, lsl #2]
    cmplo   spare, r5
    addlo   r1, r1, #1
    blo     1b
    str     r1, [family, #FAMILY_LOCAL]
    add     r1, r1, value, asr #DENSE_TAG_BITS
    str     r1, [family, #FAMILY_LANDMARK]
    cmp     r1, r4
    ldrlo   value, [r3, r1, lsl #2]
    ldr     r1, [family, #FAMILY_BASE]
    pop     {r3-r5}
    add     value, value, r1
    remember

    begin   landmark
    ldr     r1, [family, #FAMILY_LANDMARK]
    ldr     spare, [model, #AT(MODEL_LANDMARK_COUNT)]
    add     r1, r1, value, asr #DENSE_TAG_BITS
    str     r1, [family, #FAMILY_LANDMARK]
    cmp     r1, spare
    ldr     spare, [model, #AT(MODEL_LANDMARKS)]
    and     value, value, #DENSE_ANCHORS - 1
    add     value, model, value, lsl #ANCHOR_SHIFT
    add     spare, spare, r1, lsl #2
    ldrlo   r1, [spare]
    try_preload [spare, #2 * QUEUE_LEAD]        @ a list of functions goes through them in order
    ldr     spare, [value, #AT(MODEL_ANCHORS)]
    ldr     value, [value, #AT(MODEL_ANCHORS + 4)]
    add     r1, r1, spare
    ldr     spare, [model, #AT(MODEL_PART_START)]
    sub     spare, out, spare
    and     value, value, spare
    ldr     spare, [family, #FAMILY_BASE]
    sub     value, r1, value
    add     value, value, spare
    remember

@ Notes a mark at `out`, and completes the units that were waiting for it.
@ Clobbers r0-r2, `word` and `spare`.
function dense_pass_mark
    ldr     r1, [model, #AT(MODEL_NEXT_MARK)]
    add     r2, model, #AT(MODEL_MARKS)
    mov     r0, #0
    ldr     spare, [r2, r1, lsl #MARK_SHIFT]
    str     out, [r2, r1, lsl #MARK_SHIFT]
    eor     word, r1, #DENSE_MARKS / 2
    add     r1, r1, #1
    str     r0, [r2, word, lsl #MARK_SHIFT]
    and     r1, r1, #DENSE_MARKS - 1
    cmp     spare, #0
    str     r1, [model, #AT(MODEL_NEXT_MARK)]
    moveq   pc, lr
    push    {out}
@ Goes to the late code of the waiter at `spare`, with `value`, `word` and `out` as a site has them.
@ That code comes back here, with the next waiter, or 0, still in `spare`.
function dense_next_waiter
    cmp     spare, #0
    popeq   {out}
    moveq   pc, lr
    ldmia   spare, {r1, r2, word, out}
    mov     r0, #0
    str     r0, [spare]                 @ damage could have made a ring of them
    ldr     value, [sp]
    mov     spare, r1
    mov     pc, r2
