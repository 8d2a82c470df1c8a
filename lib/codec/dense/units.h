/* The registers and macros that tokens.S and operands.S share. */
/* clang-format off */
#include "lib/codec/dense/assembly.h"

value   .req r0     @ r0-r2 and `spare` are scratch, but where a contract says otherwise
word    .req r3     @ the unit. A narrow one is in the low half
head    .req r4     @ the address of the struct dense_head of the token, or of a copied unit's form
length  .req r5     @ in a match, the units that are left
back    .req r6     @ minus the last distance, in bytes
entry   .req r7     @ in a literal, its entry
keys    .req entry  @ in a match, model->form_of_key
features .req r8
spare   .req r9
model   .req r10    @ the address of model->heads
stop    .req r11    @ the end of the block
out     .req r12    @ once a site is being handled, its end

/* An offset in the model, as seen from `model`; or in a site's own row, as seen from `head`. */
#define AT(offset) ((offset) - MODEL_HEADS)

#define MODE_MASK ((DENSE_MODES - 1) << DENSE_SCALE_BITS)

@ An element of a list of code for bind.c.
.macro code label
    .short  \label - .
.endm

@ Two of them, for a label that one PLD comes before.
.macro two_ways_in label
    code    \label
    code    \label - 4
.endm

@ Gives in \item the next item, of \size bytes, of the table numbered \table. Leaves in \next the
@ address of the item after it. Clobbers \table.
.macro take_from table, load, item, size, next
    add     \table, model, \table, lsl #2
    ldr     \next, [\table, #AT(0)]
    \load   \item, [\next], #\size
    str     \next, [\table, #AT(0)]
.endm
