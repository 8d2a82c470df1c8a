/* The sample kernel's entry, and its calls to the emulator. */
#define FIRST_TABLES_SIZE 0x5000 /* an LPAE kernel builds its first page tables below itself */
#define MODE_MASK 0x1f
#define MODE_HYP 0x1a

    .arm

/*
 * In: r0-r2 as for Linux; MMU off; any 2 MiB-aligned base.
 * Overwrites what Linux would before it looks at anything that the loader passed.
 */
    .section .head.text, "ax"
    .globl stext
stext:
    mrs r3, cpsr
#ifdef __ARMEB__
    setend be
#endif
    and r4, r3, #MODE_MASK
    cmp r4, #MODE_HYP
    mrcne p15, 0, r4, c1, c0, 0
    mrceq p15, 4, r4, c1, c0, 0

    adr r6, stext
    adr r7, offsets
    ldm r7, {r7-r11}
    sub r11, r6, r11                /* from link addresses to physical ones */

    mov r5, #0
    sub r12, r6, #FIRST_TABLES_SIZE
1:  str r5, [r12], #4
    cmp r12, r6
    blo 1b
    add r12, r6, r7
    add sp, r6, r8
2:  str r5, [r12], #4
    cmp r12, sp
    blo 2b

    push {r0-r5}
    mov r0, r6
    mov r1, r7
    bl crc32
    str r0, [sp, #20]

    add r9, r6, r9                  /* all relocations are R_ARM_RELATIVE */
    add r10, r6, r10
3:  ldr r0, [r9], #8
    ldr r1, [r0, r11]
    add r1, r1, r11
    str r1, [r0, r11]
    cmp r9, r10
    blo 3b

    mov r0, sp
    bl start_kernel

offsets:
    .word __bss_start - stext, __bss_stop - stext, relocations - stext, __init_end - stext, stext

/* In: r0 = text. Clobbers r0 and r1. */
    .text
    .globl semihosting_print
    .type semihosting_print, %function
semihosting_print:
    mov r1, r0
    mov r0, #0x04
    svc 0x123456
    bx lr

/* Ends QEMU with status 0. */
    .globl semihosting_exit
    .type semihosting_exit, %function
semihosting_exit:
    mov r0, #0x18
    ldr r1, =0x20026
    svc 0x123456

/*
 * Real code and strings that nothing runs. They make the Image larger than its zImage, and give
 * the decoders something to do.
 */
    .section .ballast, "a"
    .incbin BALLAST, 0, 128 * 1024
