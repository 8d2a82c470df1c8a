/*
 * xz's branch filters make the target of each BL absolute, so that calls to one function look
 * alike. These make it relative again. Most of a kernel is no BL, so the search is what counts.
 *
 * Both may read and write 16 bytes past the block.
 *
 * In:       r0 = block (word-aligned), r1 = its size, r2 = features, r3 = start of the output
 * Out:      r0 = where the next block starts (word-aligned), if this one's size is a multiple of 16
 * Clobbers: r0-r3, ip
 */
#include "lib/cpu_features.h"

    .syntax unified
    .arch   armv5te     @ for PLD alone, which ARMv4 jumps over
    .object_arch armv4
    .text

next    .req r0
end     .req r1
origin  .req r2
features .req r9
opcode  .req lr

@ By now most of the block has left the caches.
.macro load_four_words
    ldmia   next!, {r3-r6}
    tst     features, #FEATURE_PRELOAD
    beq     .Lloaded\@
    pld     [next, #256]
.Lloaded\@:
.endm

    .global xz_restore_arm_calls
    .type   xz_restore_arm_calls, %function
xz_restore_arm_calls:
    push    {r4-r6, features, lr}
    mov     features, r2
    add     end, next, r1
    add     origin, r3, #16 - 8             @ `next`, less this, is the PC of the first word loaded
    mov     opcode, #0xeb
1:  load_four_words
    cmp     opcode, r3, lsr #24
    cmpne   opcode, r4, lsr #24
    cmpne   opcode, r5, lsr #24
    cmpne   opcode, r6, lsr #24
    beq     3f
2:  cmp     next, end
    bcc     1b
    pop     {r4-r6, features, pc}

3:  sub     r12, next, origin
    mov     r12, r12, lsl #6                @ in words, in the top 24 bits
    .irp    word, r3, r4, r5, r6
    cmp     opcode, \word, lsr #24
    subeq   \word, \word, r12, lsr #8
    orreq   \word, \word, #1 << 24          @ a borrow turns 0xeb into 0xea
    add     r12, r12, #1 << 8
    .endr
    stmdb   next, {r3-r6}
    b       2b
    .size   xz_restore_arm_calls, . - xz_restore_arm_calls

/* A Thumb BL is two halfwords, each five bits of opcode and eleven of offset. */
opcode_bits .req r8
before      .req r7 @ the opcode bits of the last word

.macro search_thumb word, previous, across, within
    eor     r12, opcode, \previous, lsr #16
    and     \word, \word, opcode_bits
    cmp     r12, \word, lsl #16
    beq     \across
    cmp     opcode, \word
    beq     \within
.endm

    .global xz_restore_thumb_calls
    .type   xz_restore_thumb_calls, %function
xz_restore_thumb_calls:
    push    {r4-r9, lr}
    mov     features, r2
    add     end, next, r1
    mov     origin, r3
    ldr     opcode, =0xf800f000
    orr     opcode_bits, opcode, #0x800
.Lrestart:
    mov     r6, #0
.Lsearch:
    mov     before, r6
    load_four_words
    search_thumb r3, before, .Lends_14_back, .Lends_12_back
    search_thumb r4, r3, .Lends_10_back, .Lends_8_back
    search_thumb r5, r4, .Lends_6_back, .Lends_4_back
    search_thumb r6, r5, .Lends_2_back, .Lends_here
    cmp     next, end
    bcc     .Lsearch
.Lleave:
    sub     next, next, #4                  @ a BL that is not yet restored may start in this word
    bic     next, next, #3
    pop     {r4-r9, pc}

    .irp    back, 14, 12, 10, 8, 6, 4, 2
.Lends_\back\()_back:
    sub     next, next, #2
    .endr
.Lends_here:
    cmp     next, end
    bhi     .Lleave
    ldrh    r3, [next, #-4]
    ldrh    r4, [next, #-2]
    sub     r12, next, origin               @ the PC
    bic     r4, r4, #0xf800
    orr     r4, r4, r3, lsl #11
    sub     r4, r4, r12, lsr #1
    mov     r3, r4, lsr #11
    orr     r4, r4, #0xf800
    orr     r3, r3, #0xf000
    bic     r3, r3, #0x0800
    strh    r3, [next, #-4]
    strh    r4, [next, #-2]
    bic     next, next, #3
    b       .Lrestart
    .size   xz_restore_thumb_calls, . - xz_restore_thumb_calls
