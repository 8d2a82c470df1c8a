/* The entropy decoder: dense_read_items of reader.h, which items.c has in C. */
#include "lib/codec/dense/assembly.h"

@ These registers keep their meaning throughout.
bits    .req r0     @ r0-r3 are the struct dense_reader
count   .req r1
in      .req r2
state   .req r3     @ is up to date only between items, and else serves as scratch
pivot   .req r4     @ r4-r8 are from the recipe
table   .req r5
first   .req r6
second  .req r7
shift   .req r8     @ with the number of items left, less one, above its low byte
cell    .req r9     @ on the way into a symbol, the cell of its table for `state`
symbol  .req r10
item    .req r11
out     .req r12
even    .req lr     @ all bits but the lowest

#define ONE_ITEM 0x100
#define FRAME_RECIPE 4
#define SHORTEST_LINE 32

@ Takes the cell's bits. Gives `state`, and in `symbol` the value's offset from the pivot, with Z
@ set for an escape. The bits must be topped up next.
.macro begin_symbol
    lsr     symbol, bits, cell
    eor     bits, symbol, bits, ror cell
    add     symbol, symbol, cell, lsr #8
    add     count, count, cell
    and     state, symbol, #DENSE_CELLS - 1
    ands    symbol, even, symbol, lsr #DENSE_CELL_BITS - 1
.endm

@ Adds a halfword to `bits` if `count` has dropped below 16. Clobbers \scratch and the flags.
@ \filler is an instruction to run while the halfword is on its way.
.macro top_up scratch, filler:vararg
    tst     count, #16
    ldrheq  \scratch, [in], #2
    \filler
    orr     count, count, #16
    orreq   bits, bits, \scratch, ror count
.endm

@ Gives `symbol`, and `cell` for a symbol of \next.
.macro read_symbol next
    begin_symbol
    top_up  cell, ldrh symbol, [pivot, symbol]
    ldr     cell, [\next, state, lsl #2]
.endm

@ The same for the field numbered \index, which may escape. Clobbers `state`.
.macro read_field index, next
    begin_symbol
    ldr     cell, [\next, state, lsl #2]
    beq     .Lescape\@
    top_up  state, ldrh symbol, [pivot, symbol]
.Lread\@:
    .subsection 1
.Lescape\@:
    ldr     symbol, [sp, #FRAME_RECIPE]
    top_up  state, ldr symbol, [symbol, #RECIPE_WIDTHS + 4 * \index]
    rsb     state, symbol, #32
    add     count, count, state
    lsr     state, bits, state
    lsl     bits, bits, symbol
    mov     symbol, state
    top_up  state
    b       .Lread\@
    .previous
.endm

@ Shifts `second` bits, from 0 to 31, into `item`. Clobbers `first` and `second`.
.macro read_bits
    cmp     second, #16
    bhi     .Lmany\@
.Lfew\@:
    rsb     first, second, #32
    lsl     item, item, second
    add     count, count, first
    orr     item, item, bits, lsr first
    lsl     bits, bits, second
    top_up  first
    .subsection 1
.Lmany\@:
    ldrh    first, [in], #2
    lsl     item, item, #16
    orr     item, item, bits, lsr #16
    lsl     bits, bits, #16
    sub     second, second, #16
    orr     bits, bits, first, ror count
    b       .Lfew\@
    .previous
.endm

@ Ends the loop at \label, which stores `item` with \store.
.macro loop label, store, size
    subs    shift, shift, #ONE_ITEM
    \store  item, [out], #\size
    bhs     \label
    b       .Ldone
.endm

@ In: r0 the reader, r1 the recipe, r2 where the items go, r3 how many. Clobbers r0-r3 and r12.
function dense_read_items
    push    {r0, r1, r4-r11, lr}
    mov     out, r2
    ldmia   r1, {r2, pivot, table, first, second, shift}
    mov     item, r2
    sub     r3, r3, #1
    and     shift, shift, #ONE_ITEM - 1
    orr     shift, shift, r3, lsl #8
    ldmia   r0, {bits, count, in, state}
    mvn     even, #1
    ldr     cell, [table, state, lsl #2]
    cmp     item, #ITEM_NUMBER
    bhi     .Loperand
    beq     .Lnumber
    cmp     item, #ITEM_SYMBOL
    beq     .Lsymbol
    cmp     item, #1
    blo     .Lno_field
    ldr     cell, [first, state, lsl #2]
    beq     .Lone_field

.Ltwo_fields:
    read_field 0, second
    lsl     item, symbol, shift
    read_field 1, table
    orr     item, item, symbol
    read_symbol first
    orr     item, item, symbol, lsl #DENSE_FIELDS_BITS
    loop    .Ltwo_fields, str, 4

.Lone_field:
    read_field 0, table
    lsl     item, symbol, shift
    read_symbol first
    orr     item, item, symbol, lsl #DENSE_FIELDS_BITS
    loop    .Lone_field, str, 4

.Lno_field:
    read_symbol table
    lsl     item, symbol, #DENSE_FIELDS_BITS
    loop    .Lno_field, str, 4

.Lsymbol:
    begin_symbol
    top_up  cell, ldrh item, [pivot, symbol]
    ldr     cell, [table, state, lsl #2]
    loop    .Lsymbol, strh, 2

.Lnumber:
    read_symbol table
    and     second, symbol, #(1 << DENSE_TOP_SHIFT) - 1
    lsr     item, symbol, #DENSE_TOP_SHIFT
    read_bits
    loop    .Lnumber, str, 4

.Loperand:
    read_symbol table
    lsl     item, symbol, #32 - DENSE_TAG_SHIFT
    ands    second, symbol, #(1 << DENSE_TOP_SHIFT) - 1
    lsr     symbol, symbol, #DENSE_TAG_SHIFT
    asr     item, item, #32 - DENSE_TAG_SHIFT + DENSE_TOP_SHIFT
    beq     1f
    read_bits
1:  orr     item, symbol, item, lsl #DENSE_TAG_BITS
    loop    .Loperand, str, 4

.Ldone:
    ldr     r4, [sp], #8
    stmia   r4, {bits, count, in, state}
    pop     {r4-r11, pc}

@ In: r0 the start, r1 the end. Clobbers r0.
function dense_preload
    bic     r0, r0, #SHORTEST_LINE - 1
1:  preload [r0]
    add     r0, r0, #SHORTEST_LINE
    cmp     r0, r1
    blo     1b
    mov     pc, lr
