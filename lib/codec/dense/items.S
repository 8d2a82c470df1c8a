/* The entropy decoder: dense_read_items of reader.h, which items.c has in C. */
#include "lib/codec/dense/assembly.h"

@ These registers keep their meaning throughout.
bits    .req r0     @ r0-r2 are from the struct dense_reader, but `in` is past `ahead`
count   .req r1
in      .req r2
ahead   .req r3     @ the next halfword of input, so that no symbol waits for it
pivot   .req r4     @ r4-r8 are from the recipe
table   .req r5
first   .req r6
second  .req r7
shift   .req r8     @ with the number of items left, less one, above its low byte
cell    .req r9     @ that of the next symbol; after the last item, the state
symbol  .req r10
item    .req r11
out     .req r12
even    .req lr     @ all bits but the lowest

#define ONE_ITEM 0x100
#define FRAME_RECIPE 4
#define SHORTEST_LINE 32

@ Takes the cell's bits. Gives the state in `cell`, and in `symbol` the value's index above it.
.macro begin_symbol
    lsr     symbol, bits, cell
    eor     bits, symbol, bits, ror cell
    add     symbol, symbol, cell, lsr #8
    add     count, count, cell
    and     cell, symbol, #DENSE_CELLS - 1
.endm

@ Adds a halfword to `bits` if `count` has dropped below 16. Keeps the C flag.
@ \filler is an instruction that need not wait for that.
.macro top_up filler:vararg
    tst     count, #16
    orr     count, count, #16
    \filler
    orreq   bits, bits, ahead, ror count
    ldrheq  ahead, [in], #2
.endm

@ Gives `symbol`, the last of an item. Sets C, and gives a `cell` of \next, if more items follow.
.macro read_symbol next
    begin_symbol
    and     symbol, even, symbol, lsr #DENSE_CELL_BITS - 1
    subs    shift, shift, #ONE_ITEM
    ldrcs   cell, [\next, cell, lsl #2]
    top_up  ldrh symbol, [pivot, symbol]
.endm

@ Gives in `symbol` the field numbered \index, and a `cell` of \next.
.macro read_field index, next
    begin_symbol
    ands    symbol, even, symbol, lsr #DENSE_CELL_BITS - 1
    ldr     cell, [\next, cell, lsl #2]
    beq     .Lescape\@
    top_up  ldrh symbol, [pivot, symbol]
.Lread\@:
    .subsection 1
.Lescape\@:
    ldr     even, [sp, #FRAME_RECIPE]
    top_up  ldr even, [even, #RECIPE_WIDTHS + 4 * \index]
    rsb     symbol, even, #32
    add     count, count, symbol
    lsr     symbol, bits, symbol
    lsl     bits, bits, even
    top_up  mvn even, #1
    b       .Lread\@
    .previous
.endm

@ Shifts `second` bits, from 0 to 31, into `item`. Keeps the C flag; clobbers `first` and `second`.
.macro read_bits
    tst     second, #16
    bne     .Lmany\@
.Lfew\@:
    rsb     first, second, #32
    lsl     item, item, second
    add     count, count, first
    lsr     first, bits, first
    lsl     bits, bits, second
    top_up  orr item, item, first
    .subsection 1
.Lmany\@:
    lsl     item, item, #16
    orr     item, item, bits, lsr #16
    lsl     bits, bits, #16
    sub     second, second, #16
    orr     bits, bits, ahead, ror count
    ldrh    ahead, [in], #2
    b       .Lfew\@
    .previous
.endm

.macro loop label
    bcs     \label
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
    ldmia   r0, {bits, count, in, symbol}
    ldrh    ahead, [in], #2
    mvn     even, #1
    ldr     cell, [table, symbol, lsl #2]
    cmp     item, #ITEM_NUMBER
    bhi     .Loperand
    beq     .Lnumber
    cmp     item, #ITEM_SYMBOL
    beq     .Lsymbol
    cmp     item, #1
    blo     .Lno_field
    ldr     cell, [first, symbol, lsl #2]
    beq     .Lone_field

.Ltwo_fields:
    read_field 0, second
    lsl     item, symbol, shift
    read_field 1, table
    orr     item, item, symbol
    read_symbol first
    orr     item, item, symbol, lsl #DENSE_FIELDS_BITS
    str     item, [out], #4
    loop    .Ltwo_fields

.Lone_field:
    read_field 0, table
    lsl     item, symbol, shift
    read_symbol first
    orr     item, item, symbol, lsl #DENSE_FIELDS_BITS
    str     item, [out], #4
    loop    .Lone_field

.Lno_field:
    read_symbol table
    lsl     item, symbol, #DENSE_FIELDS_BITS
    str     item, [out], #4
    loop    .Lno_field

.Lsymbol:
    read_symbol table
    strh    symbol, [out], #2
    loop    .Lsymbol

.Lnumber:
    read_symbol table
    and     second, symbol, #(1 << DENSE_TOP_SHIFT) - 1
    lsr     item, symbol, #DENSE_TOP_SHIFT
    read_bits
    str     item, [out], #4
    loop    .Lnumber

.Loperand:
    read_symbol table
    lsl     item, symbol, #32 - DENSE_TAG_SHIFT
    ands    second, symbol, #(1 << DENSE_TOP_SHIFT) - 1
    lsr     symbol, symbol, #DENSE_TAG_SHIFT
    asr     item, item, #32 - DENSE_TAG_SHIFT + DENSE_TOP_SHIFT
    beq     1f
    read_bits
1:  orr     item, symbol, item, lsl #DENSE_TAG_BITS
    str     item, [out], #4
    loop    .Loperand

.Ldone:
    ldr     r4, [sp], #8
    sub     in, in, #2
    stmia   r4, {bits, count, in, cell}
    pop     {r4-r11, pc}

@ In: r0 the start, r1 the end. Clobbers r0.
function dense_preload
    bic     r0, r0, #SHORTEST_LINE - 1
1:  preload [r0]
    add     r0, r0, #SHORTEST_LINE
    cmp     r0, r1
    blo     1b
    mov     pc, lr
