/*
 * The second pass over a block: its operands, in order. decoder.h declares these functions, and
 * loops.c has them in C. They follow the AAPCS, and make no unaligned access.
 */
#include "lib/codec/dense/reader_macros.h"

value   .req r5
scratch .req r6
form    .req r9
tag     .req r10
site    .req r11
end     .req r12    @ of the unit
passed  .req lr     @ marks
@ Between operands, `symbol` keeps the last mode.

#define FRAME_PART_START 0
#define FRAME_MEMORY 4
#define FRAME_MARKS 8
#define FRAME_STOP_TAG 12
#define FRAME_BLOCK 16
#define FRAME_STOP 20
#define FRAME_SIZE 24

#define NOT_ENDING (TAG_COPIED - DENSE_ENDING_FORMS) /* bits of a tag */
#define MODE_NEAR 10
#define MODES 16

@ cell = the address of the mark whose number is in the low bits of `cell`. Clobbers `scratch`.
.macro locate_mark
    ldr     scratch, [sp, #FRAME_MARKS]
    lsl     cell, cell, #32 - DENSE_MARK_BITS
    add     cell, scratch, cell, lsr #32 - DENSE_MARK_BITS - 3
.endm

.macro position_of_end position
    ldr     \position, [sp, #FRAME_PART_START]
    sub     \position, end, \position
.endm

@ Goes straight to \skip, if there is one, where no raw bits follow.
.macro read_signed_number skip
    lsl     value, symbol, #32 - DENSE_SCALE_SHIFT
    asr     value, value, #32 - DENSE_SCALE_SHIFT + DENSE_TOP_SHIFT
    ands    scratch, symbol, #(1 << DENSE_TOP_SHIFT) - 1
    .ifnb \skip
    beq     \skip
    .endif
    read_bits value, scratch
.endm

@ value = `scratch` plus the scaled number.
.macro add_offset
    lsr     cell, symbol, #DENSE_SCALE_SHIFT
    and     cell, cell, #3
    add     value, scratch, value, lsl cell
.endm

.macro remember_and_patch
    ldr     scratch, [form, #SITE_FAMILY]
    ldrb    cell, [scratch, #FAMILY_LATEST]
    add     cell, cell, #1
    and     cell, cell, #DENSE_RECENTS - 1
    strb    cell, [scratch, #FAMILY_LATEST]
    str     value, [scratch, cell, lsl #2]
    ldr     pc, [form, #SITE_PATCH_CODE]
.endm

@ Makes `value` relative to the end of the unit, and loads the part of it that is \size back.
.macro begin_relative load, size
    position_of_end scratch
    \load   cell, [end, #-\size]
    sub     value, value, scratch
.endm

@ Replaces the bits \mask of \bits by those of `value` under \shift. Clobbers `scratch`.
.macro insert bits, mask, shift:vararg
    eor     scratch, \bits, value, \shift
    and     scratch, scratch, #\mask
    eor     \bits, \bits, scratch
.endm

@ scratch = where the high half for the unit's register is kept, less MEMORY_HIGH_HALVES.
.macro high_half_slot load, size, shift
    \load   cell, [end, #-\size]
    ldr     scratch, [sp, #FRAME_MEMORY]
    and     cell, cell, #15 << \shift
    add     scratch, scratch, cell, lsr #\shift - 2
.endm

@ The code for a MOVT, which takes the high half left for it, and for a MOVW, which leaves one.
.macro pass_high_half name, slot:vararg
.L\name\()_movt:
    high_half_slot \slot
    ldr     value, [scratch, #MEMORY_HIGH_HALVES]
    cmp     value, #0
    beq     .Lread_high_half
    mov     cell, #0
    b       1f
.L\name\()_movw:
    high_half_slot \slot
    lsr     cell, value, #16
1:  str     cell, [scratch, #MEMORY_HIGH_HALVES]
.endm

.macro operand entry, copy, patch
    code    \entry
    code    \copy
    code    \patch
.endm

    .text
    .global dense_operand_code
dense_operand_code:
    operand .Lnext
    operand , .Lcopy, .Lpointer
    operand , .Lcopy, .Larm_branch
    operand , .Lcopy_arm_call, .Larm_branch
    operand , .Lcopy, .Larm_load
    operand , .Lcopy_arm_movw, .Larm_movw
    operand .Larm_movt, .Lcopy, .Larm_move
    operand , .Lcopy, .Lthumb_branch8
    operand , .Lcopy, .Lthumb_branch11
    operand , .Lcopy, .Lthumb_load
    operand , .Lcopy, .Lthumb_branch20
    operand , .Lcopy, .Lthumb_branch24
    operand , .Lcopy_thumb_call, .Lthumb_branch24
    operand , .Lcopy_thumb_movw, .Lthumb_movw
    operand .Lthumb_movt, .Lcopy, .Lthumb_move
    operand .Lstop
    .balign 4

@ Looks at up to three stale sites past the last. A tag stands in for each mark's origin.
function dense_list_marks
    ldr     r2, [r0, #BLOCK_NEXT_SITE]
    ldr     r0, [r0, #BLOCK_MARKS]
1:  .rept 4
    ldmia   r1!, {r3, r12}
    tst     r3, #NOT_ENDING
    stmiaeq r0!, {r3, r12}
    .endr
    cmp     r1, r2
    blo     1b
    mov     pc, lr

.Lstop:
    ldmib   sp, {r4-r7, r9}
    stmia   r7, {bits, count, in, state}
    str     r6, [r9]
    lsr     symbol, symbol, #DENSE_MODE_SHIFT
    str     passed, [r7, #BLOCK_MARKS_PASSED]
    str     symbol, [r4]
    add     sp, sp, #FRAME_SIZE
    pop     {r4-r11, pc}

function dense_read_operands
    push    {r0, r2, r4-r11, lr}
    mov     site, r1
    ldr     r4, [r0, #BLOCK_MODEL]
    ldr     r5, [r0, #BLOCK_PART_START]
    ldr     r6, [r4, #MODEL_MEMORY]
    ldr     r7, [r0, #BLOCK_MARKS]
    ldr     r8, [r2]
    push    {r5-r8}
    mov     r7, #DENSE_SITE_FORMS
    str     r7, [r2]                    @ this form's code stops the loop
    ldr     origin, [r4]
    ldr     passed, [r0, #BLOCK_MARKS_PASSED]
    ldr     symbol, [r6]
    ldmia   r0, {bits, count, in, state}
    lsl     symbol, symbol, #DENSE_MODE_SHIFT
    b       .Lfirst

.Lcopy_arm_movw:
    high_half_slot ldr, 4, 12
    b       1f
.Lcopy_thumb_movw:
    high_half_slot ldrh, 2, 8
1:  mov     value, #0
    str     value, [scratch, #MEMORY_HIGH_HALVES]
@ But for its operand, the unit is the same as its source.
.Lcopy:
    ldr     cell, [form, #SITE_UNIT]
    lsr     value, tag, #8
    ldr     scratch, [form, #SITE_SIZE]
    sub     value, end, value, lsl cell
    cmp     scratch, #4
    ldrh    scratch, [value, #-2]
    ldrheq  value, [value, #-4]
    strh    scratch, [end, #-2]
    strheq  value, [end, #-4]
.Lnext:
    tst     tag, #NOT_ENDING
    addeq   passed, passed, #1
.Lfirst:
    ldmia   site!, {tag, end}
    add     form, origin, #SITE_FORMS
    and     cell, tag, #0xff
    add     form, form, cell, lsl #FORM_SHIFT
    add     cell, form, symbol, lsr #DENSE_MODE_SHIFT
    ldrb    cell, [cell, #SITE_MAP]
    cmp     cell, #0
    ldreq   pc, [form, #SITE_ENTRY_CODE]
.Lread:
    read_symbol
    lsr     scratch, symbol, #DENSE_MODE_SHIFT
    add     pc, pc, scratch, lsl #2
    nop
    ldr     pc, [form, #SITE_COPY_CODE]
    b       .Lmark
    b       .Lrecent
    b       .Lpopular
    b       .Lorigin
    b       .Lhere
    b       .Lorigin
    b       .Llocal
    b       .Llandmark
    b       .Llandmark
    .rept   MODES - MODE_NEAR
    b       .Lnear
    .endr

.Lread_high_half:
    add     cell, form, symbol, lsr #DENSE_MODE_SHIFT
    ldrb    cell, [cell, #SITE_HIDDEN_MAP]
    b       .Lread

.Lmark:
    add     cell, passed, symbol
    locate_mark
    ldr     scratch, [sp, #FRAME_PART_START]
    ldr     value, [cell, #4]
    sub     value, value, scratch
    sub     scratch, end, scratch
    str     scratch, [cell]
    ldr     pc, [form, #SITE_PATCH_CODE]
.Lrecent:
    ldr     scratch, [form, #SITE_FAMILY]
    ldrb    cell, [scratch, #FAMILY_LATEST]
    sub     cell, cell, symbol
    and     cell, cell, #DENSE_RECENTS - 1
    ldr     value, [scratch, cell, lsl #2]
    ldr     pc, [form, #SITE_PATCH_CODE]
.Lpopular:
    read_signed_number
    ldr     scratch, [form, #SITE_FAMILY]
    ldr     cell, [scratch, #FAMILY_POPULAR_COUNT]
    ldr     scratch, [scratch, #FAMILY_POPULAR]
    cmp     value, cell
    ldrlo   value, [scratch, value, lsl #2]
    movhs   value, #0
    ldr     pc, [form, #SITE_PATCH_CODE]
.Lorigin:                               @ mode 6, or absolute, which is mode 4
    read_signed_number
    sub     cell, passed, #1
    locate_mark
    tst     symbol, #2 << DENSE_MODE_SHIFT
    moveq   scratch, #0
    ldrne   scratch, [cell]
    add_offset
.Lremember:
    remember_and_patch
.Llocal:
    read_signed_number
    push    {r0-r2}
    ldr     scratch, [sp, #12 + FRAME_MEMORY]
    ldr     r0, [sp, #12 + FRAME_PART_START]
    ldr     scratch, [scratch, #MEMORY_LANDMARKS]
    ldr     r1, [form, #SITE_FAMILY]
    sub     r0, end, r0
    ldr     r2, [scratch, #LANDMARKS_COUNT]
    ldr     cell, [r1, #FAMILY_LOCAL]
    ldr     scratch, [scratch, #LANDMARKS_VALUES]
1:  cmp     cell, r2
    ldrlo   r1, [scratch, cell, lsl #2]
    cmplo   r1, r0
    addlo   cell, cell, #1
    blo     1b
    ldr     r1, [form, #SITE_FAMILY]
    str     cell, [r1, #FAMILY_LOCAL]
    add     cell, cell, value
    str     cell, [r1, #FAMILY_LANDMARK]
    cmp     cell, r2
    ldrlo   value, [scratch, cell, lsl #2]
    movhs   value, #0
    pop     {r0-r2}
    b       .Lremember
.Llandmark:
    read_signed_number 1f
1:  ldr     scratch, [form, #SITE_FAMILY]
    ldr     cell, [scratch, #FAMILY_LANDMARK]
    add     value, value, cell
    str     value, [scratch, #FAMILY_LANDMARK]
    ldr     scratch, [sp, #FRAME_MEMORY]
    ldr     scratch, [scratch, #MEMORY_LANDMARKS]
    ldr     cell, [scratch, #LANDMARKS_COUNT]
    cmp     value, cell
    ldr     cell, [scratch, #LANDMARKS_VALUES]
    ldrlo   value, [cell, value, lsl #2]
    movhs   value, #0
    and     cell, symbol, #(DENSE_ANCHORS - 1) << DENSE_SCALE_SHIFT
    add     scratch, scratch, cell, lsr #DENSE_SCALE_SHIFT - 3
    ldmia   scratch, {scratch, cell}
    add     value, value, scratch
    position_of_end scratch
    and     scratch, scratch, cell
    sub     value, value, scratch
    b       .Lremember
.Lhere:
    read_signed_number
    position_of_end scratch
    add_offset
    remember_and_patch
.Lnear:
    read_signed_number
    ldr     scratch, [form, #SITE_FAMILY]
    ldrb    cell, [scratch, #FAMILY_LATEST]
    sub     cell, cell, symbol, lsr #DENSE_MODE_SHIFT
    add     cell, cell, #MODE_NEAR
    and     cell, cell, #DENSE_RECENTS - 1
    ldr     scratch, [scratch, cell, lsl #2]
    add_offset
    remember_and_patch

@ Each piece below writes an operand from `value`, and may clobber `form`.

.Lpointer:
    str     value, [end, #-4]
    b       .Lnext

.Lcopy_arm_call:
    lsr     scratch, tag, #8
    sub     value, end, scratch, lsl #2
    ldr     value, [value, #-4]
    ldr     cell, [end, #-4]
    sub     value, value, scratch
    b       1f
.Larm_branch:
    begin_relative ldr, 4
    sub     value, value, #4
    lsr     value, value, #2
1:  and     cell, cell, #0xff000000
    bic     value, value, #0xff000000
    orr     cell, cell, value
    str     cell, [end, #-4]
    b       .Lnext

    pass_high_half arm, ldr, 4, 12
.Larm_move:
    ldr     cell, [end, #-4]
    insert  cell, 0xf0000, lsl #4
    b       1f
.Larm_load:
    begin_relative ldr, 4
    sub     value, value, #4
1:  lsr     cell, cell, #12
    orr     cell, cell, value, lsl #20
    ror     cell, cell, #20
    str     cell, [end, #-4]
    b       .Lnext

.Lthumb_load:
    position_of_end scratch
    add     scratch, scratch, #2
    bic     scratch, scratch, #3
    sub     value, value, scratch
    lsr     value, value, #2
    strb    value, [end, #-2]
    b       .Lnext

.Lthumb_branch8:
    position_of_end scratch
    sub     value, value, #2
    sub     value, value, scratch
    lsr     value, value, #1
    strb    value, [end, #-2]
    b       .Lnext

.Lthumb_branch11:
    begin_relative ldrh, 2
    sub     value, value, #2
    and     cell, cell, #0xf800
    lsl     value, value, #20
    orr     cell, cell, value, lsr #21
    strh    cell, [end, #-2]
    b       .Lnext

.Lthumb_branch20:
    begin_relative ldrh, 4
    ldrh    form, [end, #-2]
    insert  cell, 0x3f, lsr #12
    insert  cell, 0x400, lsr #10
    and     form, form, #0xd000
    tst     value, #0x40000
    orrne   form, form, #0x2000
    tst     value, #0x80000
    b       1f

.Lcopy_thumb_call:
    lsr     form, tag, #8
    sub     value, end, form, lsl #1
    ldrh    cell, [value, #-4]
    ldrh    scratch, [value, #-2]
    tst     cell, #0x400
    eoreq   scratch, scratch, #0x2800
    lsl     value, cell, #22
    lsr     value, value, #10
    orrne   value, value, #0x1000000
    and     cell, scratch, #0x2000
    orr     value, value, cell, lsl #10
    and     cell, scratch, #0x800
    orr     value, value, cell, lsl #11
    lsl     scratch, scratch, #21
    orr     value, value, scratch, lsr #20
    ldrh    cell, [end, #-4]
    sub     value, value, form, lsl #1
    b       2f
.Lthumb_branch24:
    begin_relative ldrh, 4
2:  ldrh    form, [end, #-2]
    and     cell, cell, #0xf800
    lsl     scratch, value, #10
    orr     cell, cell, scratch, lsr #22
    tst     value, #0x1000000
    orrne   cell, cell, #0x400
    eoreq   value, value, #0xc00000
    and     form, form, #0xd000
    tst     value, #0x800000
    orrne   form, form, #0x2000
    tst     value, #0x400000
1:  orrne   form, form, #0x800
    lsl     value, value, #20
    orr     form, form, value, lsr #21
.Lthumb_store:
    strh    cell, [end, #-4]
    strh    form, [end, #-2]
    b       .Lnext

    pass_high_half thumb, ldrh, 2, 8
.Lthumb_move:
    ldrh    cell, [end, #-4]
    ldrh    form, [end, #-2]
    insert  cell, 0xf, lsr #12
    insert  cell, 0x400, lsr #1
    insert  form, 0x7000, lsl #4
    insert  form, 0xff, lsl #0
    b       .Lthumb_store
