/*
 * The first pass over a block: literals and matches give every unit, but for its operand.
 * decoder.h and reader.h declare these functions, and loops.c has them in C. They follow the
 * AAPCS, and make no unaligned access without FEATURE_UNALIGNED.
 */
#include "lib/cpu_features.h"
#include "lib/codec/dense/reader_macros.h"

word    .req r5     @ the unit; in a match, what is left of its length
facts   .req r6     @ of the form; in a match, the distance
form    .req r9
trace   .req r10    @ in its top four bits
site    .req r11
out     .req r12
stop    .req lr     @ free during a match

length  .req word
distance .req facts
source  .req cell

#define FRAME_KEYS 0
#define FRAME_MODEL 4
#define FRAME_PART_START 8
#define FRAME_FEATURES 12
#define FRAME_DISTANCE 16
#define FRAME_BLOCK 20
#define FRAME_STOP 24
#define FRAME_SIZE 28

#define BAD_MATCH 1

#define BYTE 0
#define THUMB 1
#define WORD 2

@ Gives `distance` from the table in `cell`, or from the last match if entered at \repeat.
.macro read_distance unit, repeat
    read_number distance
    str     distance, [sp, #FRAME_DISTANCE]
.Lcheck\@:
    ldr     symbol, [sp, #FRAME_PART_START]
    sub     source, distance, #1
    sub     symbol, out, symbol
    .if \unit
    cmp     source, symbol, lsr #\unit
    .else
    cmp     source, symbol
    .endif
    bhs     .Lfail
    .subsection 1
\repeat:
    ldr     distance, [sp, #FRAME_DISTANCE]
    b       .Lcheck\@
    .previous
.endm

@ From `word` and `facts`, gives the trace, and the table of the next head from a map.
.macro leave_contexts base, offset
    and     trace, facts, word, ror facts
    add     cell, \base, trace, lsr #28
    ldrb    cell, [cell, #\offset]
.endm

@ Goes to the head's code, with its first map or table in `cell`.
.macro read_head
    cmp     out, stop
    bhs     .Lstop
    read_byte_symbol
    add     form, origin, symbol, lsl #FORM_SHIFT
    ldmia   form, {word, facts, cell, pc}
.endm

.macro read_field width
    read_symbol .Lescape\@
.Lread\@:
    .subsection 1
.Lescape\@:
    lsr     trace, facts, #\width
    bl      .Lread_escaped
    ldr     stop, [sp, #FRAME_STOP]
    b       .Lread\@
    .previous
.endm

.macro read_first_field
    ldrb    cell, [cell, trace, lsr #28]
    read_field FACT_FIRST_WIDTH
.endm

@ Leads into the code for a literal of \size bytes, whose head is still in `symbol`.
.macro note_literal_site size
    add     out, out, #\size
    stmia   site!, {symbol, out}
    sub     out, out, #\size
.endm

.macro store_unit unit, size
    .if \unit == WORD
    str     word, [out], #4
    .else
    lsr     symbol, word, #16
    .if \size == 4
    strh    word, [out, #2]
    .endif
    strh    symbol, [out], #\size
    .endif
.endm

@ The code for literals. Without fields, the contexts that they leave are known in advance.
.macro literals name, unit, size
    .if \size == 4
.L\name\()_two_fields_site:
    note_literal_site \size
.L\name\()_two_fields:
    read_first_field
    lsr     trace, facts, #FACT_FIRST_SHIFT
    orr     word, word, symbol, lsl trace
    and     cell, word, #0xf0000
    add     cell, form, cell, lsr #16
    ldrb    cell, [cell, #FORM_SECOND_MAP]
    read_field FACT_SECOND_WIDTH
    orr     word, word, symbol
    b       .L\name\()_store
    .endif
.L\name\()_one_field_site:
    note_literal_site \size
.L\name\()_one_field:
    read_first_field
    .if \size == 4
    lsr     trace, facts, #FACT_FIRST_SHIFT
    orr     word, word, symbol, lsl trace
    .else
    orr     word, word, symbol, lsl #16
    .endif
.L\name\()_store:
    store_unit \unit, \size
    leave_contexts form, FORM_HEAD_MAP
.L\name\()_head:
    read_head
.L\name\()_no_field_site:
    note_literal_site \size
.L\name\()_no_field:
    store_unit \unit, \size
    lsl     trace, facts, #28 - FACT_FIXED_TRACE
    read_head
.endm

@ Turns `distance` into what the tags of a match's sites share.
.macro make_tag
    lsl     distance, distance, #8
    orr     distance, distance, #TAG_COPIED
.endm

@ Notes a copied unit whose form is in `symbol`.
.macro note_copied_site
    cmp     symbol, #DENSE_SITE_FORMS
    orrlo   form, symbol, distance
    stmialo site!, {form, out}
.endm

.macro matches name, unit
.L\name\()_long_repeat:
    bl      .Lread_length
    b       .L\name\()_repeat
.L\name\()_long_match:
    bl      .Lread_length
.L\name\()_match:
    read_distance \unit, .L\name\()_repeat
    ldr     lr, [sp, #FRAME_KEYS]
    .if \unit == WORD
    sub     source, out, distance, lsl #2
    make_tag
1:  ldr     trace, [source], #4
    ldrb    symbol, [lr, trace, lsr #16]
    str     trace, [out], #4
    note_copied_site
    subs    length, length, #1
    bne     1b
    mov     word, trace
    .else
    lsl     cell, distance, #1
    make_tag
1:  ldrh    trace, [out, -cell]
    strh    trace, [out], #2
    cmp     trace, #DENSE_FIRST_WIDE_KEY << 4
    ldrhhs  form, [out, -cell]
    strhhs  form, [out], #2
    andhs   form, form, #0xd000
    addhs   trace, trace, form, lsl #1
    ldrb    symbol, [lr, trace, lsr #4]
    note_copied_site
    subs    length, length, #1
    bne     1b
    cmp     trace, #DENSE_FIRST_WIDE_KEY << 4
    ldrh    word, [out, #-2]
    ldrhhs  trace, [out, #-4]
    orr     word, word, trace, lsl #16
    .endif
    add     form, origin, symbol, lsl #FORM_SHIFT
    ldr     facts, [form, #FORM_FACTS]
    ldr     stop, [sp, #FRAME_STOP]
    add     form, origin, symbol, lsl #4
    add     form, form, #HEAD_MAPS_AFTER_MATCH
    leave_contexts form, 0
    read_head
.endm

.macro literal_code name
    code    .L\name\()_no_field
    code    .L\name\()_no_field_site
    code    .L\name\()_one_field
    code    .L\name\()_one_field_site
.endm

.macro token_code name
    code    .L\name\()_match
    code    .L\name\()_long_match
    code    .L\name\()_repeat
    code    .L\name\()_long_repeat
    literal_code \name
    code    .L\name\()_two_fields
    code    .L\name\()_two_fields_site
.endm

    .text
    .balign 4
    .global dense_token_code
dense_token_code:
    token_code thumb
    token_code word
    literal_code narrow

function dense_fill_zeros
    push    {r4-r8, lr}
    .irp zero, r2, r3, r4, r5, r6, r7, r8, lr
    mov     \zero, #0
    .endr
1:  stmia   r0!, {r2-r8, lr}
    stmia   r0!, {r2-r8, lr}
    cmp     r0, r1
    blo     1b
    pop     {r4-r8, pc}

function dense_read_raw
    push    {r0-r2, r4-r8, lr}
    ldmia   sp, {r4, word, symbol}
    ldmia   r4, {bits, count, in, state}
    read_bits word, symbol
    b       .Lreturn_number

function dense_read_number
    push    {r0-r2, r4-r8, lr}
    mov     origin, r1
    mov     cell, r2
    ldmia   r0, {bits, count, in, state}
    bl      .Lread_number
.Lreturn_number:
    ldr     cell, [sp], #12
    stmia   cell, {bits, count, in, state}
    mov     r0, word
    pop     {r4-r8, pc}

function dense_read_sums
    push    {r0, r4-r11, lr}
    mov     origin, r1
    ldmia   r2, {r9-r12}
    ldmia   r0, {bits, count, in, state}
    ldr     r6, [r11, #-4]
    b       2f
1:  mov     cell, r9
    bl      .Lread_number
    add     r6, r6, word, lsl r10
    str     r6, [r11], #4
2:  cmp     r11, r12
    blo     1b
    pop     {cell}
    stmia   cell, {bits, count, in, state}
    pop     {r4-r11, pc}

.Lread_number:
    read_number word
    mov     pc, lr

@ The low four bits of `trace` are the field's width, less one.
.Lread_escaped:
    refill
    and     trace, trace, #15
    add     trace, trace, #1
    read_few_bits symbol, trace
    mov     pc, lr

@ Gives `length`, and the table of the match's distance in `cell`.
.Lread_length:
    ldr     cell, [sp, #FRAME_MODEL]
    mov     trace, lr
    ldrb    facts, [cell, #MODEL_MATCH_MAP]
    ldrb    cell, [cell, #MODEL_MATCH_MAP + DENSE_SHORT_LENGTHS]
    bl      .Lread_number
    sub     symbol, length, #1
    cmp     symbol, #DENSE_MAX_UNIT_MATCH
    mov     cell, facts
    movlo   pc, trace
.Lfail:
    mov     r0, #BAD_MATCH
    b       .Lreturn

.Lstop:
    mov     symbol, #0
.Lreturn_symbol:
    ldr     form, [sp, #FRAME_BLOCK]
    ldr     distance, [sp, #FRAME_DISTANCE]
    stmia   form, {bits, count, in, state}
    add     form, form, #BLOCK_DISTANCE
    stmia   form, {distance, cell, trace, site, out}
    mov     r0, symbol
.Lreturn:
    add     sp, sp, #FRAME_SIZE
    pop     {r4-r11, pc}

function dense_read_tokens
    push    {r0, r1, r4-r11, lr}
    mov     stop, r1
    add     form, r0, #BLOCK_MODEL
    ldmia   r0, {bits, count, in, state}
    ldmia   form, {r4-r6, r7, r8, trace, site, out}
    push    {r4-r7}
    mov     cell, r8
    ldr     symbol, [r4, #MODEL_KEYS]
    push    {symbol}
    ldr     symbol, [r4, #MODEL_UNIT]
    ldr     origin, [r4]
    cmp     symbol, #THUMB
    beq     .Lthumb_head
    bhi     .Lword_head
    b       .Lbyte_head

    literals narrow, THUMB, 2
    literals thumb, THUMB, 4
    matches thumb, THUMB
    literals word, WORD, 4
    matches word, WORD

.Lbyte_literal:
    ldrb    cell, [origin, symbol]
    strb    symbol, [out], #1
.Lbyte_head:
    cmp     out, stop
    bhs     .Lstop
    read_symbol
    cmp     symbol, #DENSE_BYTE_MATCH
    blo     .Lbyte_literal
    and     length, symbol, #DENSE_MAX_BYTE_MATCH - 1
    add     length, length, #1
    cmp     symbol, #DENSE_BYTE_REPEAT
    bhs     .Lbyte_rare
    ldr     cell, [sp, #FRAME_MODEL]
    cmp     length, #DENSE_SHORT_LENGTHS
    addlo   cell, cell, length
    ldrb    cell, [cell, #MODEL_MATCH_MAP]
    read_distance BYTE, .Lbyte_repeat
    add     length, out, length         @ now the end; the loops may pass it by 15 bytes
    ldr     symbol, [sp, #FRAME_FEATURES]
    sub     source, out, distance
    cmp     distance, #4
    blo     2f
    tst     symbol, #FEATURE_UNALIGNED
    bne     3f
1:  .rept 2
    .irp byte, distance, symbol, form, trace
    ldrb    \byte, [source], #1
    .endr
    .irp byte, distance, symbol, form, trace
    strb    \byte, [out], #1
    .endr
    .endr
    cmp     out, length
    blo     1b
    b       .Lbyte_copied
3:  .rept 4
    ldr     symbol, [source], #4
    str     symbol, [out], #4
    .endr
    cmp     out, length
    blo     3b
.Lbyte_copied:
    ldrb    symbol, [length, #-1]
    mov     out, length
    add     symbol, symbol, #256
    ldrb    cell, [origin, symbol]
    b       .Lbyte_head
.Lbyte_rare:
    cmp     symbol, #DENSE_BYTE_NAME
    blo     .Lbyte_repeat
    b       .Lreturn_symbol
2:  ldrb    symbol, [source], #1
    strb    symbol, [out], #1
    cmp     out, length
    blo     2b
    b       .Lbyte_copied
