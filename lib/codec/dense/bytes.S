/* Blocks of bytes and of zeros. tokens.c has these functions in C. */
#include "lib/codec/dense/assembly.h"

@ In: r0 the first word, r1 the end. Clobbers r0-r3.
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

@ r0-r3 are scratch.
source  .req r4
distance .req r5
head    .req r6     @ on the way into a token, its context
end     .req r7     @ of a match
features .req r8
map     .req r9
model   .req r10
stop    .req r11
out     .req r12

#define SOURCE_LEAD 15 /* the loops read at least so far */

@ Gives in \item the next item, of \size bytes, of the table numbered r0. Leaves in r1 the address
@ of the item after it.
.macro take load, item, size
    ldr     r1, [model, r0, lsl #2]
    \load   \item, [r1], #\size
    str     r1, [model, r0, lsl #2]
.endm

@ In: r0 the model. Out: r0. Clobbers r1-r3 and r12.
@ It makes unaligned accesses only with FEATURE_UNALIGNED.
function dense_read_bytes
    push    {r4-r11, lr}
    mov     model, r0
    add     map, model, #MODEL_BYTE_MAP
    ldr     distance, [model, #MODEL_CURSOR]
    ldr     head, [model, #MODEL_CURSOR + 4]
    ldr     stop, [model, #MODEL_CURSOR + 12]
    ldr     out, [model, #MODEL_CURSOR + 16]
    ldr     features, [model, #MODEL_CURSOR + 8]
.Ltoken:
    ldrb    r0, [map, head]
.Lhead:
    cmp     out, stop
    bhs     .Lfull
    take    ldrh, head, 2
    try_preload [r1, #QUEUE_LEAD]
    cmp     head, #DENSE_BYTE_NEAR
    ldrblo  r0, [map, head]
    strblo  head, [out], #1
    blo     .Lhead

    and     end, head, #DENSE_MAX_BYTE_MATCH - 1
    add     end, end, #1
    cmp     head, #DENSE_BYTE_REPEAT
    bhs     .Lrare
    cmp     head, #DENSE_BYTE_FAR
    bhs     .Lfar
    mov     r0, model
    cmp     end, #DENSE_SHORT_LENGTHS
    addlo   r0, model, end
    ldrb    r0, [r0, #MODEL_MATCH_MAP]
    take    ldr, distance, 4
    try_preload [r1, #QUEUE_LEAD]
    b       .Lcheck
.Lfar:
    ldrb    r0, [model, #MODEL_MATCH_MAP + DENSE_FAR_CONTEXT]
    ldr     r2, [model, #MODEL_BLOCK_START]
    take    ldr, distance, 4
    sub     r3, out, r2
    add     distance, distance, r3
    tst     features, #FEATURE_PRELOAD
    beq     .Lcheck
    ldr     r3, [r1]                    @ that of the next far match
    preload [r1, #QUEUE_LEAD]
    sub     r3, r2, r3
    preload [r3]
    preload [r3, #SOURCE_LEAD]
.Lcheck:
    ldr     r1, [model, #MODEL_PART_START]
    sub     r0, distance, #1
    sub     r1, out, r1
    cmp     r0, r1
    bhs     .Lfail
.Lcopy:
    add     end, out, end               @ the loops may pass it by 15 bytes
    sub     source, out, distance
    cmp     distance, #4
    blo     .Lone_by_one
    cmp     distance, #16
    blo     1f
    tst     features, #FEATURE_UNALIGNED
    bne     .Lwords
1:  .irp byte, r0, r1, r2, r3
    ldrb    \byte, [source], #1
    .endr
    .irp byte, r0, r1, r2, r3
    strb    \byte, [out], #1
    .endr
    cmp     out, end
    blo     1b
    b       .Lcopied
.Lwords:
    .irp word, r0, r1, r2, r3
    ldr     \word, [source], #4
    .endr
    .irp word, r0, r1, r2, r3
    str     \word, [out], #4
    .endr
    cmp     out, end
    blo     .Lwords
.Lcopied:
    sub     source, end, distance       @ where stores do not allocate, only this is in the cache
    ldrb    head, [source, #-1]
    mov     out, end
    add     head, head, #DENSE_AFTER_MATCH
    b       .Ltoken
.Lone_by_one:
    ldrb    r0, [source], #1
    strb    r0, [out], #1
    cmp     out, end
    blo     .Lone_by_one
    b       .Lcopied

.Lrare:
    cmp     head, #DENSE_BYTE_NAME
    blo     .Lcopy
    mov     r0, head
    b       .Lreturn
.Lfail:
    mov     r0, #DENSE_BAD_MATCH
    b       .Lreturn
.Lfull:
    mov     r0, #0
.Lreturn:
    str     distance, [model, #MODEL_CURSOR]
    str     out, [model, #MODEL_CURSOR + 16]
    pop     {r4-r11, pc}
