/* The zImage header, the entry, and the two jumps: to a copy of the stub, and to the kernel. */
#include "boot/cpu/arm.h"
#include "lib/image/format.h"

/* Holds struct boot and the planner's frames. The tests check that it is never outgrown. */
#define FIRST_STACK_SIZE 1792

    .syntax unified
    .section .head, "ax"
    .globl _start
_start:
    .rept 8
    mov r0, r0
    .endr
    b entry
    .word ZIMAGE_MAGIC, 0, 0, ZIMAGE_BYTE_ORDER
    .word ZIMAGE_TABLE_MAGIC, table - _start, 0
table:
    .word 6, SIZE_TAG, 0, 0, 0, 0
    .word 8, PIGGY_TAG, entry - _start, piggy_data - _start, 0, 0, 0, 0
    .word 0

/* Until there is a plan, the only memory known to be ours is the file itself. */
    .section .head.stack, "ax"
    .balign 4
    .globl first_stack, current_boot
first_stack:
    .space FIRST_STACK_SIZE
current_boot:
    .word 0

/*
 * In: r1 = machine number, r2 = device tree or ATAGs; SVC or HYP mode; any word-aligned address.
 * The MMU may be on, if it maps the image to itself.
 */
    .section .head.text, "ax"
    .globl entry, entry_in_ram
entry:
    mrs r3, cpsr
    orr r3, r3, #PSR_MASK_INTERRUPTS
    msr cpsr_c, r3
    tst r3, #PSR_BIG_ENDIAN
    beq 1f
    .inst 0xf1010000 /* setend le; only cores that have it can have set the bit */
1:  bl rom_entry /* a part, which does not return here but in a copy */
entry_in_ram:
    adr r3, entry - 4
    bic sp, r3, #7
    mov r0, r1
    mov r1, r2
    b boot_main

/* In: r0 = struct boot, with the new stack below it; r1 = where to go on. Does not return. */
FUNCTION(jump_with_stack)
    mov sp, r0
    mov pc, r1

/* In: r0 = zreladdr, r1 = machine number, r2 = params. MMU and D-cache off. Does not return. */
FUNCTION(jump_to_kernel)
    mov r3, r0
    mov r0, #0
    mov pc, r3

/* Stands in for each function of a part that was left out. Out: r0 = 0. */
FUNCTION(part_left_out)
    mov r0, #0
    mov pc, lr

/* The packer puts the descriptor and the payload here. */
    .section .piggydata, "a"
    .word 0, 0
