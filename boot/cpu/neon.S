/* Switching NEON on for the decoders, and back. ARMv7, not in HYP mode. */
#include "boot/cpu/arm.h"

#define CPACR_FULL_ACCESS (0xf << 20)
#define CPACR_DISABLES (3 << 30) /* ASEDIS and D32DIS */
#define MVFR1_NEON 0x111         /* in bits 8-19: loads and stores, integers, floats */
#define FPEXC_ENABLE (1 << 30)

    .syntax unified
    .arch armv7-a
    .fpu neon

/* In: r0 = two words for neon_restore. Out: r0 = 1 if NEON is on, else 0 with nothing changed. */
FUNCTION(neon_enable)
    mrc p15, 0, r1, c1, c0, 2
    orr r2, r1, #CPACR_FULL_ACCESS
    bic r2, r2, #CPACR_DISABLES
    mcr p15, 0, r2, c1, c0, 2
    isb
    /* The secure world may refuse, and a core without the unit does. */
    mrc p15, 0, r3, c1, c0, 2
    cmp r3, r2
    bne 1f
    vmrs r2, mvfr1
    ubfx r2, r2, #8, #12
    movw r3, #MVFR1_NEON
    cmp r2, r3
    bne 1f
    vmrs r2, fpexc
    stm r0, {r1, r2}
    mov r2, #FPEXC_ENABLE
    vmsr fpexc, r2
    mov r0, #1
    bx lr

/* In: r0 = the words that a successful neon_enable saved. */
FUNCTION(neon_restore)
    ldm r0, {r1, r2}
    vmsr fpexc, r2
1:  mcr p15, 0, r1, c1, c0, 2
    isb
    mov r0, #0
    bx lr
