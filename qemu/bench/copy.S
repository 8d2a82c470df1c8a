/*
 * A plain copy, as the floor for any decoder. Runs at any address, and off its own end.
 * In: r1 = source, r2 = size, a multiple of 64; the copy follows the source. Caches on.
 */
    add r0, r1, r2
1:  .rept 2
    ldmia r1!, {r3-r10}
    stmia r0!, {r3-r10}
    .endr
    subs r2, r2, #64
    bne 1b
