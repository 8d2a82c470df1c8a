/*
 * The tokens of a block of words or of Thumb code: dense_read_units of decoder.h, which tokens.c
 * has in C. units.h names the registers. No access is unaligned.
 *
 * Each head and each kind of form has its own piece of code. Between tokens, `back`, `features`,
 * `model`, `stop` and `out` are live. A piece starts with `head`, and with that head's `entries` in
 * r0 and its `bits` in `word`.
 */
#include "lib/codec/dense/units.h"

@ Goes to the code of the head numbered r1. If the block is full, r1 is kept for the next.
.macro dispatch
    cmp     out, stop
    add     head, model, r1, lsl #HEAD_SHIFT
    ldmialo head, {r0, word, pc}
    b       .Lfull
.endm

/* Units come in three shapes: word, wide and narrow. */

.macro advance shape
    .ifc \shape, narrow
    add     out, out, #2
    .else
    add     out, out, #4
    .endif
.endm

@ Stores `word` so that it ends at `out`. Clobbers r1.
.macro store shape
    .ifc \shape, word
    str     word, [out, #-4]
    .else
    .ifc \shape, wide
    lsr     r1, word, #16
    strh    r1, [out, #-4]
    .endif
    strh    word, [out, #-2]
    .endif
.endm

@ Starts the code of a literal: gives `entry`, and in \unit its bits and fields. Clobbers r0 and r1.
.macro begin_literal name, unit
    preload [r0, #QUEUE_LEAD]
.L\name:
    ldr     entry, [r0], #4
    str     r0, [head]
    bic     r1, entry, #0xff << DENSE_FIELDS_BITS
    eor     \unit, word, r1
.endm

@ Stores r2, a word or a Thumb unit of either size, at `out`. The next head is loaded first, because
@ loads wait behind stores.
.macro store_and_end shape
    lsr     r1, entry, #DENSE_FIELDS_BITS
    add     head, model, r1, lsl #HEAD_SHIFT
    ldmia   head, {r0, word, spare}
    .ifc \shape, word
    str     r2, [out], #4
    .else
    lsrs    lr, r2, #16
    strhne  lr, [out], #2
    strh    r2, [out], #2
    .endif
    cmp     out, stop
    movlo   pc, spare
    b       .Lfull
.endm

@ Plain literals of both sizes share their code, so that the jump to it is mostly predicted.
.macro plain_literal name
    begin_literal \name, r2
    store_and_end \name
.endm

@ The other literals that are no sites.
.macro literals shape
    begin_literal \shape\()_patch, r2
    .ifc \shape, word
    ldr     r1, [out, back]
    .else
    ldrh    r1, [out, back]
    .ifc \shape, wide
    add     r0, out, back
    ldrh    r0, [r0, #2]
    orr     r1, r0, r1, lsl #16
    .endif
    .endif
    eor     r2, r2, r1
    store_and_end \shape

    .ifnc \shape, narrow
    begin_literal \shape\()_open, r2
    ldrb    spare, [model, #AT(MODEL_OPEN_TABLE)]
    take_from spare, ldrb, r1, 2, r0
    eor     r2, r2, r1, lsl #DENSE_FIELDS_BITS
    store_and_end \shape
    .endif
.endm

#include "lib/codec/dense/insert.h"

@ Takes an operand of \family from the site's queue at \queue, and puts it into `word` by \insert.
.macro fill_in queue, family, shape, insert
    .if \family == HIGH_HALVES
    locate_high_half \shape
    ldr     value, [r2]
    cmp     value, #0
    movne   r1, #0
    strne   r1, [r2]
    bne     .Linsert\@
    .endif
    ldr     spare, [head, #AT(MODEL_SITES + \queue)]
    add     r2, model, #AT(MODEL_FAMILIES + \family * FAMILY_SIZE)
    ldr     r1, [spare]
    ldr     value, [r1], #4
    str     r1, [spare]
    .if \queue == SITE_OPERANDS
    bl      dense_resolve_item
    .elseif \family == CALLS
    tst     value, #MODE_MASK
    bne     .Lresolve\@
    copied_target_of_\shape
    b       .Linsert\@
.Lresolve\@:
    bl      dense_resolve_item
    .else
    ands    spare, value, #MODE_MASK
    .ifc \insert, movw
    bne     .Lresolve\@
    locate_high_half \shape
    str     spare, [r2]
    .endif
    beq     .Lfilled\@
.Lresolve\@:
    bl      dense_resolve_item
    .endif
.Linsert\@:
    insert_\insert \shape
.Lfilled\@:
.endm

@ Completes a site whose end is at `out`, and passes the mark there if it \ends.
.macro complete queue, shape, ends, family, insert
    .ifnb \family
    fill_in \queue, \family, \shape, \insert
    .endif
    store   \shape
    .if \ends
    bl      dense_pass_mark
    .endif
.endm

@ The code of a kind of site, three times. As a literal. As a copy, for which the loop of a match
@ leaves `word`, or the halves of a wide unit in `word` and r2. And late, when the mark that it
@ waited for is passed: see dense_next_waiter.
.macro site name, shape, ends, family, insert
    begin_literal \name, word
    advance \shape
    complete SITE_OPERANDS, \shape, \ends, \family, \insert
    lsr     r1, entry, #DENSE_FIELDS_BITS
    dispatch
.Lcopied_\name:
    .ifc \shape, wide
    orr     word, r2, word, lsl #16
    .endif
    complete SITE_COPIED_OPERANDS, \shape, \ends, \family, \insert
    subs    length, length, #1
    .ifc \shape, word
    bne     .Lword_copy
    .else
    bne     .Lthumb_copy
    .endif
    b       .Lmatch_done
.Llate_\name:
    .ifnb \family
    .if \family < ADDRESSES
    insert_\insert \shape
    store   \shape
    .endif
    .endif
    b       dense_next_waiter
.endm

@ Gives `back` for a match of \reach. Fails unless the source is in the part.
.macro take_distance reach, shift
    ldr     r2, [head, #HEAD_NEXT]
    ldr     spare, [model, #AT(MODEL_PART_START)]
    ldr     r1, [r2]
    .ifc \reach, far
    ldr     lr, [model, #AT(MODEL_BLOCK_START)]
    .endif
    sub     spare, out, spare
    ldr     r0, [r1], #4
    str     r1, [r2]
    .ifc \reach, far
    sub     lr, out, lr
    add     r0, r0, lr, lsr #\shift
    .else
    try_preload [r1, #QUEUE_LEAD]
    .endif
    rsb     back, r0, #0
    sub     r0, r0, #1
    lsl     back, back, #\shift
    cmp     r0, spare, lsr #\shift
    bhs     .Lfail
.endm

#define SOURCE_LEAD 24 /* most matches end within this */

@ Far distances count from the start of the block, and all come from one queue. So the source of
@ the next far match is known a match ahead, and can be on its way. Clobbers r1 and r2.
.macro preload_next_source shift
    ldr     r2, [head, #HEAD_NEXT]
    ldr     r1, [r2]
    ldr     r2, [model, #AT(MODEL_BLOCK_START)]
    preload [r1, #QUEUE_LEAD]
    ldr     r1, [r1, #4]
    sub     r2, r2, r1, lsl #\shift
    preload [r2]
    preload [r2, #SOURCE_LEAD]
.endm

.macro long_match name
.L\name\()_long:
    bl      .Ltake_length
    b       .L\name
.endm

@ Matches start with their length, or 0 for a long one, in `word`.
.macro matches unit, shift
    long_match \unit\()_near
    long_match \unit\()_repeat
    long_match \unit\()_far
.L\unit\()_far_long_preloading:
    bl      .Ltake_length
.L\unit\()_far_preloading:
    preload_next_source \shift
.L\unit\()_far:
    take_distance far, \shift
    b       .L\unit\()_repeat
.L\unit\()_near:
    take_distance near, \shift
.L\unit\()_repeat:
    mov     length, word
    add     keys, model, #AT(MODEL_KEYS)
.endm

@ Goes to the copied unit's code if its form, in r1, is a site's. Gives `head`.
.macro branch_if_site
    cmp     r1, #DENSE_SITE_FORMS
    add     head, model, r1, lsl #HEAD_SHIFT
    blo     .Lcopied_site
.endm

.macro match_code unit
    code    .L\unit\()_near
    code    .L\unit\()_near
    code    .L\unit\()_near_long
    code    .L\unit\()_near_long
    code    .L\unit\()_far
    code    .L\unit\()_far_preloading
    code    .L\unit\()_far_long
    code    .L\unit\()_far_long_preloading
    code    .L\unit\()_repeat
    code    .L\unit\()_repeat
    code    .L\unit\()_repeat_long
    code    .L\unit\()_repeat_long
.endm

.macro plain_code unit, names:vararg
    .irp name, \names
    two_ways_in .L\name
    code    .Lcopied_plain_\unit
    code    .Llate_word_return
    .endr
.endm

.macro site_code names:vararg
    .irp name, \names
    two_ways_in .L\name
    code    .Lcopied_\name
    code    .Llate_\name
    .endr
.endm

    .global dense_kind_code, dense_match_code
dense_kind_code:
    plain_code word, word, word_open, word_patch
    site_code word_return, pointer, arm_jump, arm_branch, arm_call, arm_load, arm_movw, arm_movt
    plain_code thumb, thumb, wide_open, wide_patch
    site_code wide_return, wide_jump, wide_branch, wide_call, wide_movw, wide_movt
    plain_code thumb, thumb, narrow_patch
    site_code narrow_return, narrow_jump, narrow_branch, narrow_load
    .if . - dense_kind_code != 8 * DENSE_KINDS
    .error  "a kind is missing"
    .endif
dense_match_code:
    match_code thumb
    match_code word

@ In: r0 the model. Out: r0. Clobbers r1-r3 and r12.
function dense_read_units
    push    {r4-r11, lr}
    add     model, r0, #MODEL_HEADS
    sub     r2, model, #-AT(MODEL_CURSOR)
    ldmia   r2, {r0, r1, features, stop, out}
    rsb     back, r0, #0
    dispatch
.Lfull:
    rsb     r0, back, #0
    sub     r2, model, #-AT(MODEL_CURSOR)
    stmia   r2, {r0, r1, features, stop, out}
    mov     r0, #0
    pop     {r4-r11, pc}

@ Gives a long match's length in `word`, or fails. Clobbers r1 and r2.
.Ltake_length:
    ldrb    r2, [model, #AT(MODEL_MATCH_MAP + DENSE_LENGTH_CONTEXT)]
    take_from r2, ldr, word, 4, r1
    sub     r1, word, #1
    cmp     r1, #DENSE_MAX_UNIT_MATCH
    movlo   pc, lr
.Lfail:
    mov     r0, #DENSE_BAD_MATCH
    pop     {r4-r11, pc}

@ A conditional load in the loops themselves would hold up the loads of the next unit.
.Lcopied_site:
    ldr     pc, [head, #AT(MODEL_SITES + SITE_COPIED)]

    plain_literal word
    literals word
    matches word, DENSE_WORD_SHIFT
.Lword_copy:
    ldr     word, [out, back]
    add     out, out, #4
    ldrb    r1, [keys, word, lsr #16]
    branch_if_site
.Lcopied_plain_word:
    subs    length, length, #1
    str     word, [out, #-4]
    bne     .Lword_copy
@ In: `head` is that of the last unit's form.
.Lmatch_done:
    ldr     r2, [head, #HEAD_NEXT]
    ldr     r0, [r2]
    ldrb    r1, [r0], #2
    str     r0, [r2]
    try_preload [r0, #QUEUE_LEAD]
    dispatch

    site    word_return, word, 1
    site    pointer, word, 0, ADDRESSES, pointer
    site    arm_jump, word, 1, BRANCHES, arm_branch
    site    arm_branch, word, 0, BRANCHES, arm_branch
    site    arm_call, word, 0, CALLS, arm_branch
    site    arm_load, word, 0, LOADS, arm_load
    site    arm_movw, word, 0, ADDRESSES, movw
    site    arm_movt, word, 0, HIGH_HALVES, movt

    plain_literal thumb
    literals narrow
    literals wide
    matches thumb, DENSE_THUMB_SHIFT
.Lthumb_copy:
    add     r2, out, back
    ldrh    word, [out, back]
    ldrh    r2, [r2, #2]
    strh    word, [out], #2
    cmp     word, #DENSE_FIRST_WIDE_KEY << 4
    and     r0, r2, #0xd000             @ as in dense_key
    lsr     r1, word, #6
    lsr     r0, r0, #3
    addhs   r1, r0, word, lsr #4
    strhhs  r2, [out], #2
    ldrb    r1, [keys, r1]
    branch_if_site
.Lcopied_plain_thumb:
    subs    length, length, #1
    bne     .Lthumb_copy
    b       .Lmatch_done

    site    wide_return, wide, 1
    site    wide_jump, wide, 1, BRANCHES, branch24
    site    wide_branch, wide, 0, BRANCHES, branch20
    site    wide_call, wide, 0, CALLS, branch24
    site    wide_movw, wide, 0, ADDRESSES, movw
    site    wide_movt, wide, 0, HIGH_HALVES, movt
    site    narrow_return, narrow, 1
    site    narrow_jump, narrow, 1, BRANCHES, branch11
    site    narrow_branch, narrow, 0, BRANCHES, branch8
    site    narrow_load, narrow, 0, LOADS, thumb_load
