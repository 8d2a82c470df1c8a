/*
 * HYP mode has only long page descriptors, so the stub steps down to SVC while the MMU is on.
 * Both routines keep the caller's stack, and clobber r0-r3.
 */
#include "boot/cpu/arm.h"

#define HCPTR_NO_TRAPS 0x33ff
#define SVC_STATUS (PSR_SVC | PSR_MASK_INTERRUPTS | PSR_MASK_ABORTS)

    .syntax unified
    .arch armv7ve

/* In HYP mode, with the MMU off and HVBAR set. Returns in SVC mode, also with the MMU off. */
FUNCTION(hyp_leave)
    mov r0, #0
    mcr p15, 4, r0, c1, c1, 0 /* HCR */
    mcr p15, 4, r0, c1, c1, 3 /* HSTR */
    movw r0, #HCPTR_NO_TRAPS
    mcr p15, 4, r0, c1, c1, 2
    mrc p15, 0, r0, c0, c0, 0
    mcr p15, 4, r0, c0, c0, 0 /* VPIDR */
    mrc p15, 0, r0, c0, c0, 5
    mcr p15, 4, r0, c0, c0, 5 /* VMPIDR */
    mrc p15, 0, r0, c1, c0, 0
    bic r0, r0, #CONTROL_MMU | CONTROL_DCACHE
    bic r0, r0, #CONTROL_WRITABLE_NOT_EXECUTABLE
    mcr p15, 0, r0, c1, c0, 0
    mov r1, sp
    mov r2, lr
    adr r0, hyp_resume
    msr ELR_hyp, r0
    movw r0, #SVC_STATUS
    msr spsr_cxsf, r0
    eret

/* In any other privileged mode, with the MMU off. Returns in HYP mode. */
FUNCTION(hyp_return)
    mov r1, sp
    mov r2, lr
    hvc #0

/* In: r1 = stack, r2 = return address. The vectors send an HVC here. */
FUNCTION(hyp_resume)
    mov sp, r1
    bx r2
