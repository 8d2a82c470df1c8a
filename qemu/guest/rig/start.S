/*
 * The decoder rig's vectors and entry, at address 0. The run ends at rig_end, after the last trial
 * or on any exception.
 * In: r1 = features, r2 = the batch, r3 to sp unknown. MMU off.
 */
#include "qemu/guest/rig/memory.h"

    .section .rig.start, "ax"
    .globl rig_start
rig_start:
    b 1f
    .rept 7
    b rig_end
    .endr
rig_end:
    b .

1:  ldr sp, =STACK_START + STACK_SIZE
    mov r0, r1
    mov r1, r2
    bl rig_main
    b rig_end
