/* reader.h for assembly, on any core from ARMv4 on. r0-r3 hold a struct dense_reader. */
/* clang-format off */
#include "lib/codec/dense/constants.h"
#include "lib/codec/dense/offsets.h"

    .syntax unified
    .arm

bits    .req r0
count   .req r1
in      .req r2
state   .req r3
origin  .req r4
cell    .req r7     @ on the way in, the number of a table; every macro clobbers it
symbol  .req r8

@ Accounts for the 32 - cell bits that were read, and tops them up. Clobbers the flags.
.macro refill
    add     count, count, cell
    tst     count, #16
    ldrheq  cell, [in], #2
    orr     count, count, #16
    orreq   bits, bits, cell, ror count
.endm

@ Leaves the value's index above the next state in `symbol`. A refill must follow.
.macro begin_symbol
    sub     cell, origin, cell, lsl #TABLE_SHIFT
    ldr     cell, [cell, state, lsl #2]
    lsr     symbol, bits, cell
    eor     bits, symbol, bits, ror cell
    add     symbol, symbol, cell, lsr #8
    and     state, symbol, #DENSE_CELLS - 1
.endm

.macro read_byte_symbol
    begin_symbol
    ldrb    symbol, [origin, symbol, lsr #DENSE_CELL_BITS]
    refill
.endm

@ Goes to \escape, if there is one, with the refill still to do.
.macro read_symbol escape
    begin_symbol
    bics    symbol, symbol, #DENSE_CELLS - 1
    .ifnb \escape
    beq     \escape
    .endif
    add     symbol, origin, symbol, lsr #DENSE_CELL_BITS - 1
    ldrh    symbol, [symbol]
    refill
.endm

@ Shifts \width bits, at most 16, into \top.
.macro read_few_bits top, width
    rsb     cell, \width, #32
    lsl     \top, \top, \width
    orr     \top, \top, bits, lsr cell
    lsl     bits, bits, \width
    refill
.endm

@ The same for up to 32 bits. Clobbers \width.
.macro read_bits top, width
    cmp     \width, #16
    bhi     .Lmany\@
.Lfew\@:
    read_few_bits \top, \width
    .subsection 1
.Lmany\@:
    lsl     \top, \top, #16
    orr     \top, \top, bits, lsr #16
    lsl     bits, bits, #16
    ldrh    cell, [in], #2
    sub     \width, \width, #16
    orr     bits, bits, cell, ror count
    b       .Lfew\@
    .previous
.endm

.macro read_number number
    read_symbol
    lsr     \number, symbol, #DENSE_TOP_SHIFT
    and     symbol, symbol, #(1 << DENSE_TOP_SHIFT) - 1
    read_bits \number, symbol
.endm

@ An entry of a table in bind.c.
.macro code label
    .ifb \label
    .short  0
    .else
    .short  \label - .
    .endif
.endm

.macro function name
    .global \name
    .type   \name, %function
\name:
.endm
