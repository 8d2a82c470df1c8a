/*
 * Assembly macros for LZMA's binary range decoder. Each bit takes the range in one of `range` and
 * `bound`, named first, and leaves it in the other, which saves a move.
 */
/* clang-format off */

range   .req r0
bound   .req r1
code    .req r2
chance  .req r3     @ that the bit is 0, in 2048ths
node    .req r4     @ the address of a probability in a tree
child   .req r5
tree    .req r6
symbol  .req r7
in      .req r8

#define RANGE_BOTTOM (1 << 24)

@ One bit in eleven needs a byte. That is rare enough for a mispredicted branch to cost less
@ than three conditional instructions at every bit.
.macro normalize range, scratch
    cmp     \range, #RANGE_BOTTOM
    bcc     .Lrefill\@
.Lrefilled\@:
    .subsection 1
.Lrefill\@:
    ldrb    \scratch, [in], #1
    mov     \range, \range, lsl #8
    orr     code, \scratch, code, lsl #8
    b       .Lrefilled\@
    .previous
.endm

@ Loads the probability at `address` and divides the range by it.
.macro split range, bound, address:vararg
    ldrh    chance, \address
    normalize \range, \bound
    mov     \bound, \range, lsr #11
    mul     \bound, chance, \bound
.endm

@ Decodes a bit that decides what comes next: goes on if it is 0, and to `one` if it is 1.
@ The code at `one` starts with `took_one` and the same arguments.
.macro decide one, range, bound, address:vararg
    split   \range, \bound, \address
    cmp     code, \bound
    bcs     \one
    rsb     \range, chance, #2048
    add     chance, chance, \range, lsr #5
    strh    chance, \address
.endm

.macro took_one range, bound, address:vararg
    sub     chance, chance, chance, lsr #5
    sub     code, code, \bound
    sub     \bound, \range, \bound
    strh    chance, \address
.endm

@ Finishes a bit of a number without a branch, after `split` and `cmp code, bound`. The bit stays
@ in the carry, and if it is 1, `step` is added to `child`, if given. In this order a core that
@ issues in pairs takes two conditional instructions at a time, and `chance` is ready for its shift.
@
@ A 1 makes the chance p into p - (p >> 5), and a 0 into p + ((2048 - p) >> 5). Modulo 2^16, the
@ second equals the first applied to p - 0x10801.
.macro settle_and_step range, bound, child, step, address:vararg
    subcs   code, code, \bound
    sbccc   chance, chance, #0x10800
    subcs   \bound, \range, \bound
    .ifnb   \child
    addcs   \child, \child, #\step
    .endif
    sub     chance, chance, chance, lsr #5
    strh    chance, \address
.endm

.macro settle range, bound, address:vararg
    settle_and_step \range, \bound, , , \address
.endm

@ A tree holds its node n at tree + 2n. The root is 1 and the children of n are 2n and 2n + 1.
@ The address of the first child is worked out while the multiplier is busy.
.macro root_bit range, bound, child
    split   \range, \bound, [tree, #2]
    add     \child, tree, #4
    cmp     code, \bound
    settle_and_step \range, \bound, \child, 2, [tree, #2]
.endm

.macro inner_bit range, bound, node, child
    split   \range, \bound, [\node]
    rsb     \child, tree, \node, lsl #1
    cmp     code, \bound
    settle_and_step \range, \bound, \child, 2, [\node]
.endm

@ For a tree of k bits, leaves its number plus 2^k - 1 in `result`.
.macro last_bit range, bound, node, result
    split   \range, \bound, [\node]
    cmp     code, \bound
    sbc     \result, \node, tree
    settle  \range, \bound, [\node]
.endm
