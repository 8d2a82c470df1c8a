/* Exceptions: all but two end in a report. */
#include "boot/cpu/arm.h"

#define HSR_CLASS_HVC 0x12

    .syntax unified
    .arch armv7ve

/* The stub is only word-aligned. Whichever eight of these are aligned to 32 bytes are the table. */
FUNCTION(vectors)
    .rept 14
    b exception
    .endr

/* In: any exception mode. Clobbers r0-r3 and r12 where it resumes. */
FUNCTION(exception)
    mrs r0, cpsr
    and r0, r0, #PSR_MODE
    cmp r0, #PSR_HYP
    beq in_hyp
    sub r1, lr, #4
    mov r2, #0
    cmp r0, #PSR_ABORT
    bne report
    sub r1, lr, #8
    mrc p15, 0, r2, c6, c0, 0 /* DFAR */
    adr r3, probing_load
    cmp r1, r3
    bne report
    mov r0, #0
    movs pc, lr

in_hyp:
    mrc p15, 4, r3, c5, c2, 0 /* HSR */
    lsr r3, r3, #26
    cmp r3, #HSR_CLASS_HVC
    beq hyp_resume
    mrs r1, ELR_hyp
    mrc p15, 4, r2, c6, c0, 0 /* HDFAR */
    cmp r3, #0
    moveq r0, #PSR_UNDEFINED
    movne r0, #PSR_ABORT
    adr r3, probing_load
    cmp r1, r3
    moveq r0, #0
    moveq pc, lr

/* In: r0 = mode, r1 = instruction's address, r2 = data address. */
report:
    ldr r3, 2f
1:  ldr r3, [pc, r3]
    mov sp, r3
    b report_exception
2:  .word current_boot - (1b + 8)

/* In: r0 = word-aligned address. Out: r0 = 0 if reading it aborts, else 1. Clobbers r1-r3. */
FUNCTION(is_readable)
probing_load:
    ldr r0, [r0]
    mov r0, #1
    mov pc, lr
