/*
 * The inner loop of the LZMA SDK's decoder, for any core from ARMv4 on.
 *
 * int LzmaDec_DecodeReal_3(CLzmaDec *decoder, SizeT output_limit, const Byte *input_limit)
 *
 * Decodes one symbol, and more while input and output are below their limits. Returns 0, or 1 for
 * a distance that reaches before the output; an end marker, which LZMA2 forbids, is one of those.
 * Needs a dictionary that never wraps. May write 16 bytes past the output limit. Makes no unaligned
 * access.
 *
 * In:       r0 = decoder, with the core's features at DECODER_FEATURES, r1 and r2 = the limits
 * Out:      r0 = the result; the decoder is brought up to date unless that is 1
 * Clobbers: r1-r3, ip
 *
 * Whether the last symbol was a literal is known from the place in the code, not from `state`.
 */
#include "lib/codec/xz/range_decoder.h"
#include "lib/codec/xz/symbols.h"
#include "lib/cpu_features.h"

out       .req r9
state     .req r10  @ twice the SDK's, as an offset in a model
is_match  .req r11  @ the address of that model; the others are found from it
start     .req r12  @ of the dictionary
pb_mask   .req lr   @ with MAY_PRELOAD, a bit that no position has

#define MAY_PRELOAD (1 << 31)

@ States 0 to 6 follow a literal.
#define STATE_MATCH (2 * 7)
#define STATE_REPEAT (2 * 8)
#define STATE_ONE_BYTE (2 * 9)
#define STATE_MATCH_AGAIN (2 * 10)
#define STATE_REPEAT_AGAIN (2 * 11)

#define FRAME_OUT_LIMIT 0
#define FRAME_IN_LIMIT 4
#define FRAME_LITERAL_MASK 8
#define FRAME_LITERAL_SCALE 12
#define FRAME_LITERAL_MODELS 16
#define FRAME_DISTANCES 20  /* the last four, newest first */
#define FRAME_DECODER 36
#define FRAME_SIZE 40

#define FROM_IS_MATCH(model) ((model) - MODEL_IS_MATCH)

#define IS_OLDER_THAN(age) (MODEL_IS_OLDER_THAN_##age - MODEL_IS_REPEAT)

#define FIRST_NEAR_SLOT 4
#define FIRST_FAR_SLOT 14
#define LONG_COPY 16
#define STREAM_AHEAD 64

.macro stop_at_limits
    ldmia   sp, {node, child}
    cmp     out, node
    cmpcc   in, child
    bcs     .Lstop
.endm

@ Goes on for a literal, with its position in `node`. For a match, `child` is the row of is_match.
.macro decide_match
    sub     node, out, start
    and     child, node, pb_mask
    add     child, is_match, child, lsl #5
    decide  .Lmatch, range, bound, [child, state]
    mov     range, bound
.endm

@ Picks the tree from the position in `node` and the previous byte in `symbol`.
.macro find_literal_tree
    ldr     bound, [sp, #FRAME_LITERAL_MASK]
    ldr     chance, [sp, #FRAME_LITERAL_SCALE]
    ldr     tree, [sp, #FRAME_LITERAL_MODELS]
    add     node, symbol, node, lsl #8
    and     node, node, bound
    mla     tree, node, chance, tree
.endm

@ A bit of the literal that follows a match. While the bits equal those of the byte that the match
@ would have copied next, which move through the top of `symbol`, they have trees of their own.
.macro guided_bit range, bound, node, child, differs
    rsb     \child, tree, \node, lsl #1
    movs    symbol, symbol, lsl #1
    addpl   \node, \node, #0x200
    addmi   \node, \node, #0x400
    split   \range, \bound, [\node]
    cmp     code, \bound
    settle_and_step \range, \bound, \child, 2, [\node]
    teq     symbol, symbol, rrx
    bmi     \differs
.endm

@ Leaves the length, 2 to 273, in `symbol` at the label `done`. `child` is the row of is_match.
.macro length model, done
    sub     node, is_match, #-FROM_IS_MATCH(\model)
    sub     tree, child, #-FROM_IS_MATCH(\model + LENGTH_LOW)
    decide  .Lnot_low\@, range, bound, [node, #LENGTH_IS_NOT_LOW]
    mov     symbol, #2 - 7
.Lshort\@:
    root_bit bound, range, node
    inner_bit range, bound, node, child
    last_bit bound, range, child, node
    add     symbol, symbol, node
\done:
    .subsection 2
.Lnot_low\@:
    took_one range, bound, [node, #LENGTH_IS_NOT_LOW]
    decide  .Lhigh_length, bound, range, [node, #LENGTH_IS_HIGH]
    mov     bound, range
    add     tree, tree, #LENGTH_MIDDLE - LENGTH_LOW
    mov     symbol, #10 - 7
    b       .Lshort\@
    .subsection 0
.endm

.macro align_bit range, bound, bit
    split   \range, \bound, [node, #2 << \bit]
    mov     child, node
    cmp     code, \bound
    settle_and_step \range, \bound, node, (2 << \bit), [child, #2 << \bit]
.endm

    .syntax unified
    .arch   armv5te     @ for PLD alone, which ARMv4 jumps over
    .object_arch armv4
    .text
    .global LzmaDec_DecodeReal_3
    .type   LzmaDec_DecodeReal_3, %function
LzmaDec_DecodeReal_3:
    push    {r4-r11, lr}
    add     r3, r0, #DECODER_DISTANCES
    ldmia   r3, {r6-r9, state}
    mov     r11, r0
    push    {r6-r9, r11}
    ldr     start, [r0, #DECODER_OUTPUT]
    ldr     out, [r0, #DECODER_OUTPUT_OFFSET]
    ldr     r3, [r0, #DECODER_POSITION]
    add     r1, start, r1
    add     out, start, out
    sub     start, out, r3

    @ The literal's tree is number (position % 2^lp << lc) + (previous byte >> (8 - lc)).
    ldrb    r3, [r0, #DECODER_LC]
    ldrb    r4, [r0, #DECODER_LP]
    ldrb    pb_mask, [r0, #DECODER_PB]
    mov     r5, #0x100
    mov     r4, r5, lsl r4
    sub     r4, r4, r5, lsr r3
    mov     r5, #LITERAL_MODEL_SIZE >> 8
    mov     r5, r5, lsl r3
    ldr     is_match, [r0, #DECODER_MODELS]
    add     r6, is_match, #MODEL_LITERAL
    push    {r1, r2, r4-r6}
    sub     is_match, is_match, #-MODEL_IS_MATCH
    mvn     r3, #0
    mvn     pb_mask, r3, lsl pb_mask
    ldr     r3, [r0, #DECODER_FEATURES]
    tst     r3, #FEATURE_PRELOAD
    orrne   pb_mask, pb_mask, #MAY_PRELOAD

    mov     r3, #0
    str     r3, [r0, #DECODER_LENGTH_LEFT]
    ldr     in, [r0, #DECODER_INPUT]
    ldr     code, [r0, #DECODER_CODE]
    ldr     range, [r0, #DECODER_RANGE]
    subs    symbol, out, start
    ldrbne  symbol, [out, #-1]
    mov     state, state, lsl #1
    cmp     state, #STATE_MATCH
    bcs     .Lafter_match

.Lafter_literal:
    decide_match
    find_literal_tree
    subs    state, state, #2 * 3
    movmi   state, #0
    root_bit range, bound, node
.Lliteral_1:
    inner_bit bound, range, node, child
.Lliteral_2:
    inner_bit range, bound, child, node
.Lliteral_3:
    inner_bit bound, range, node, child
.Lliteral_4:
    inner_bit range, bound, child, node
.Lliteral_5:
    inner_bit bound, range, node, child
.Lliteral_6:
    inner_bit range, bound, child, node
.Lliteral_7:
    last_bit bound, range, node, symbol
    sub     symbol, symbol, #0xff
    strb    symbol, [out], #1
    ldmia   sp, {node, child}
    cmp     out, node
    cmpcc   in, child
    bcc     .Lafter_literal

.Lstop:
    normalize range, bound
    ldr     r3, [sp, #FRAME_DECODER]
    str     in, [r3, #DECODER_INPUT]
    str     code, [r3, #DECODER_CODE]
    str     range, [r3, #DECODER_RANGE]
    ldr     r0, [r3, #DECODER_OUTPUT]
    sub     r1, out, start
    sub     r0, out, r0
    str     r1, [r3, #DECODER_POSITION]
    str     r0, [r3, #DECODER_OUTPUT_OFFSET]
    add     r0, sp, #FRAME_DISTANCES
    ldmia   r0, {r4-r7}
    mov     state, state, lsr #1
    add     r3, r3, #DECODER_DISTANCES
    stmia   r3, {r4-r7, state}
    mov     r0, #0
.Lreturn:
    add     sp, sp, #FRAME_SIZE
    pop     {r4-r11, pc}

.Lmatch:
    took_one range, bound, [child, state]
    add     tree, is_match, #FROM_IS_MATCH(MODEL_IS_REPEAT)
    decide  .Lrepeat, bound, range, [tree, state]
    cmp     state, #STATE_MATCH
    movcc   state, #STATE_MATCH
    movcs   state, #STATE_MATCH_AGAIN
    length  MODEL_MATCH_LENGTH, .Lhave_match_length

    @ The slot gives the top two bits of the distance and the number of the others.
    cmp     symbol, #5
    addcc   tree, is_match, symbol, lsl #7
    addcs   tree, is_match, #5 << 7
    add     tree, tree, #FROM_IS_MATCH(MODEL_SLOT) - (2 << 7)
    root_bit range, bound, node
    inner_bit bound, range, node, child
    inner_bit range, bound, child, node
    inner_bit bound, range, node, child
    inner_bit range, bound, child, node
    last_bit bound, range, node, child
    subs    child, child, #63 + FIRST_FAR_SLOT
    bcc     .Lnear_slot

    @ All but the last four of those just halve the range. With the range shifted to the top,
    @ the eight steps between two bytes of input are fixed shifts of it. A marker bit counts.
    normalize range, bound
    adr     node, .Lleading_zeros
    ldrb    node, [node, range, lsr #24]
    and     tree, child, #1
    mov     child, child, lsr #1            @ two less than the number of steps
    mov     chance, #1 << 30
    orr     tree, tree, chance, lsr child
    orr     tree, tree, #2
    mov     range, range, lsl node
    add     pc, pc, node, lsl #4
    nop
1:  .irp    shift, 1, 2, 3, 4, 5, 6, 7, 8
    cmp     code, range, lsr #\shift
    subcs   code, code, range, lsr #\shift
    adcs    tree, tree, tree
    bcs     2f
    .endr
    ldrb    bound, [in], #1
    bic     range, range, #0xff
    orr     code, bound, code, lsl #8
    b       1b

.Lleading_zeros:
    .byte   8
    .irp    zeros, 7, 6, 5, 4, 3, 2, 1, 0
    .fill   0x80 >> \zeros, 1, \zeros
    .endr

2:  adc     node, node, child               @ zeros + steps - 1
    and     node, node, #7
    mov     range, range, lsr #1
    mov     range, range, lsr node

    @ The source is now known to within 16 bytes, and the last four bits take some 50 cycles.
    @ Far matches come often enough to fetch ahead for input and output too.
    sub     bound, out, tree, lsl #4
    tst     pb_mask, #MAY_PRELOAD
    beq     1f
    pld     [bound, #-12]
    pld     [bound, #4]
    pld     [in, #STREAM_AHEAD]
    pld     [out, #STREAM_AHEAD]
1:  add     node, is_match, #FROM_IS_MATCH(MODEL_ALIGN)
    rsb     tree, node, tree, lsl #5
    align_bit range, bound, 0
    align_bit bound, range, 1
    align_bit range, bound, 2
    align_bit bound, range, 3
    add     tree, tree, node
    mov     tree, tree, lsr #1

.Lnew_distance:
    add     node, sp, #FRAME_DISTANCES
    sub     bound, out, start
    cmp     tree, bound
    movcs   r0, #1
    bcs     .Lreturn
    ldmia   node, {bound, chance, child}
    add     tree, tree, #1
    stmib   node, {bound, chance, child}
    str     tree, [node]

@ `symbol` bytes from `tree` bytes back.
.Lcopy:
    ldr     node, [sp, #FRAME_OUT_LIMIT]
    sub     bound, out, tree
    cmp     tree, #3                        @ the loop loads three bytes ahead
    rsbscs  chance, symbol, #LONG_COPY
    add     symbol, out, symbol
    cmpcs   node, symbol
    bcc     .Lrare_copy
.Lcopy_bytes:
    ldrb    chance, [bound], #1
    ldrb    node, [bound], #1
    ldrb    child, [bound], #1
    strb    chance, [out], #1
    ldrb    chance, [bound], #1
    strb    node, [out], #1
    strb    child, [out], #1
    strb    chance, [out], #1
    cmp     out, symbol
    bcc     .Lcopy_bytes
.Lcopied:
    mov     out, symbol
.Lmatch_done:
    stop_at_limits

.Lafter_match:
    decide_match
    ldr     child, [sp, #FRAME_DISTANCES]
    ldrb    symbol, [out, #-1]
    find_literal_tree
    ldrb    symbol, [out, -child]
    cmp     state, #STATE_MATCH_AGAIN
    sub     state, state, #2 * 3
    subcs   state, state, #2 * 3
    add     child, tree, #2
    mov     symbol, symbol, lsl #23
    guided_bit range, bound, child, node, .Lliteral_1
    guided_bit bound, range, node, child, .Lliteral_2
    guided_bit range, bound, child, node, .Lliteral_3
    guided_bit bound, range, node, child, .Lliteral_4
    guided_bit range, bound, child, node, .Lliteral_5
    guided_bit bound, range, node, child, .Lliteral_6
    guided_bit range, bound, child, node, .Lliteral_7
    movs    symbol, symbol, lsl #1
    movpl   child, #0x200
    movmi   child, #0x400
    add     node, node, child
    add     tree, tree, child
    b       .Lliteral_7

@ A copy from `bound` that is long, near, or ends at `symbol` past the limit in `node`. The SDK
@ copies what is over the limit later, or reports that it is past the end of the chunk.
.Lrare_copy:
    subs    chance, symbol, node
    ldrhi   child, [sp, #FRAME_DECODER]
    movhi   symbol, node
    strhi   chance, [child, #DECODER_LENGTH_LEFT]

    @ Bytes up to the second word boundary. Then a period of 1 or 2 is also one of 4.
    add     node, out, #8
    bic     node, node, #3
1:  ldrb    chance, [bound], #1
    strb    chance, [out], #1
    cmp     out, node
    cmpcc   out, symbol
    bcc     1b
    cmp     out, symbol
    bcs     .Lcopied
    cmp     tree, #3
    cmpne   tree, #5
    bcc     .Lfill
    tst     tree, #3
    bne     .Lcopy_bytes
1:  ldmia   bound!, {chance, node}
    stmia   out!, {chance, node}
    ldmia   bound!, {chance, node}
    stmia   out!, {chance, node}
    cmp     out, symbol
    bcc     1b
    b       .Lcopied

.Lfill:
    ldr     chance, [out, #-4]
    mov     node, chance
    mov     child, chance
    mov     tree, chance
1:  stmia   out!, {chance, node, child, tree}
    cmp     out, symbol
    bcc     1b
    b       .Lcopied

@ The rest of the distance comes lowest bit first, from a tree that belongs to the slot.
.Lnear_slot:
    add     tree, child, #FIRST_FAR_SLOT
    cmp     tree, #FIRST_NEAR_SLOT
    bcc     .Lnew_distance
    movs    child, tree, lsr #1
    mov     tree, #1
    adc     tree, tree, tree
    sub     child, child, #1
    sub     node, is_match, #-FROM_IS_MATCH(MODEL_NEAR_DISTANCE)
    mov     tree, tree, lsl child
    add     node, node, tree, lsl #1
    mov     tree, #2
    mov     child, tree, lsl child
1:  split   range, bound, [node, tree]
    cmp     code, bound
    settle  range, bound, [node, tree]
    mov     range, bound
    addcs   node, node, tree
    cmp     child, tree, lsl #1
    mov     tree, tree, lsl #1
    bne     1b
    sub     tree, node, is_match
    add     tree, tree, #-FROM_IS_MATCH(MODEL_NEAR_DISTANCE)
    mov     tree, tree, lsr #1
    b       .Lnew_distance

@ One of the last four distances again; it moves to the front.
.Lrepeat:
    took_one bound, range, [tree, state]
    add     node, tree, state
    ldr     tree, [sp, #FRAME_DISTANCES]
    decide  .Lolder, range, bound, [node, #IS_OLDER_THAN(0)]
    sub     node, child, #-FROM_IS_MATCH(MODEL_IS_LONG_REPEAT)
    decide  .Llong_repeat, bound, range, [node, state]
    ldrb    symbol, [out, -tree]
    cmp     state, #STATE_MATCH
    movcc   state, #STATE_ONE_BYTE
    movcs   state, #STATE_REPEAT_AGAIN
    strb    symbol, [out], #1
    b       .Lmatch_done
.Llong_repeat:
    took_one bound, range, [node, state]
    b       .Lrepeat_length
.Lolder:
    took_one range, bound, [node, #IS_OLDER_THAN(0)]
    ldr     symbol, [sp, #FRAME_DISTANCES + 4]
    str     tree, [sp, #FRAME_DISTANCES + 4]
    decide  .Loldest_two, bound, range, [node, #IS_OLDER_THAN(1)]
.Lto_front:
    str     symbol, [sp, #FRAME_DISTANCES]
    tst     pb_mask, #MAY_PRELOAD
    beq     .Lrepeat_length
    pld     [out, -symbol]
.Lrepeat_length:
    cmp     state, #STATE_MATCH
    movcc   state, #STATE_REPEAT
    movcs   state, #STATE_REPEAT_AGAIN
    length  MODEL_REPEAT_LENGTH, .Lhave_repeat_length
    ldr     tree, [sp, #FRAME_DISTANCES]
    b       .Lcopy
.Loldest_two:
    took_one bound, range, [node, #IS_OLDER_THAN(1)]
    ldr     tree, [sp, #FRAME_DISTANCES + 8]
    str     symbol, [sp, #FRAME_DISTANCES + 8]
    split   range, bound, [node, #IS_OLDER_THAN(2)]
    cmp     code, bound
    settle  range, bound, [node, #IS_OLDER_THAN(2)]
    mov     range, bound
    movcc   symbol, tree
    ldrcs   symbol, [sp, #FRAME_DISTANCES + 12]
    strcs   tree, [sp, #FRAME_DISTANCES + 12]
    b       .Lto_front

@ The rest of `length`, for 18 and more. `node` is the model.
.Lhigh_length:
    took_one bound, range, [node, #LENGTH_IS_HIGH]
    add     tree, node, #LENGTH_HIGH
    add     node, tree, #2
1:  inner_bit range, bound, node, child
    inner_bit bound, range, child, node
    sub     child, node, tree
    cmp     child, #2 * 256
    bcc     1b
    mov     symbol, child, lsr #1
    sub     symbol, symbol, #256 - 18
    cmp     state, #STATE_MATCH
    cmpne   state, #STATE_MATCH_AGAIN
    beq     .Lhave_match_length
    b       .Lhave_repeat_length
    .size   LzmaDec_DecodeReal_3, . - LzmaDec_DecodeReal_3
