/* ARM926, its relatives and the FA526: cleaned whole. See cache.h for the registers. */
#include "boot/cpu/arm.h"

    .syntax unified
FUNCTION(cache_arm926)
    b cache_v4_discard
    bx lr
    b 1f
    b 1f
    b cache_v4_set_control
1:  mrc p15, 0, APSR_nzcv, c7, c14, 3 /* test, clean and invalidate */
    bne 1b
    b cache_v4_set_control

FUNCTION(cache_fa526)
    b cache_v4_discard
    bx lr
    b 1f
    b 1f
    b cache_v4_set_control
1:  mov r1, #0
    mcr p15, 0, r1, c7, c14, 0 /* clean and invalidate D-cache */
    b cache_v4_set_control
