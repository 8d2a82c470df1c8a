/* Long copies, in plain ARMv4 with aligned accesses. Both routines follow the AAPCS. */

    .syntax unified
    .arm
    .text

/*
 * void gzip_copy_forward(uint8_t *to, const uint8_t *from, const uint8_t *to_end)
 *
 * Copies between any alignments, lowest bytes first. Reads and writes up to 20 bytes too many; the
 * two may overlap if they are that far apart.
 */
    .global gzip_copy_forward
    .type   gzip_copy_forward, %function
gzip_copy_forward:
    push    {r4-r8}
1:  tst     r0, #3
    ldrbne  r3, [r1], #1
    strbne  r3, [r0], #1
    bne     1b
    and     r3, r1, #3
    bic     r1, r1, #3
    mov     r3, r3, lsl #3
    rsb     r12, r3, #32
    ldr     r8, [r1], #4
2:  mov     r4, r8, lsr r3
    ldmia   r1!, {r5-r8}
    orr     r4, r4, r5, lsl r12
    mov     r5, r5, lsr r3
    orr     r5, r5, r6, lsl r12
    mov     r6, r6, lsr r3
    orr     r6, r6, r7, lsl r12
    mov     r7, r7, lsr r3
    orr     r7, r7, r8, lsl r12
    stmia   r0!, {r4-r7}
    cmp     r0, r2
    blo     2b
    pop     {r4-r8}
    bx      lr
    .size   gzip_copy_forward, . - gzip_copy_forward

/*
 * void gzip_fill(uint32_t *to, uint32_t word, const uint8_t *to_end)
 *
 * Writes up to 32 bytes too many. It reads nothing and leaves no gap, so a core that can write
 * whole lines without fetching them does so.
 */
    .global gzip_fill
    .type   gzip_fill, %function
gzip_fill:
    push    {lr}
    mov     r3, r1
    mov     r12, r1
    mov     lr, r1
1:  tst     r0, #15
    strne   r1, [r0], #4
    bne     1b
2:  stmia   r0!, {r1, r3, r12, lr}
    cmp     r0, r2
    blo     2b
    pop     {pc}
    .size   gzip_fill, . - gzip_fill
