/* Calling the firmware or the hypervisor. */
#include "boot/cpu/arm.h"

    .syntax unified
    .arch armv7ve
    .object_arch armv4

/* In: r0 = PSCI function, r1 = whether by HVC and not by SMC. Clobbers r0-r3. */
FUNCTION(psci_call)
    cmp r1, #0
    bne 1f
    smc #0
    mov pc, lr
1:  hvc #0
    mov pc, lr
