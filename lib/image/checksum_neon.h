/*
 * For assembly that sums rows between other work: checksum_neon_open, any number of
 * checksum_neon_row, then checksum_neon_close. The state lives in q0-q7, q12 and q13 meanwhile.
 * Both routines are in checksum_rows.S.
 */
#include "lib/image/checksum.h"

/* Rows are preloaded this far ahead, with a PLD for every 32 bytes: the shortest cache line. */
#define CHECKSUM_AHEAD 256

/* clang-format off */

    .macro checksum_neon_half_row from, a, b, c, d
    vld1.32 {q8-q9}, [\from]!
    pld [\from, #CHECKSUM_AHEAD]
    vld1.32 {q10-q11}, [\from]!
    pld [\from, #CHECKSUM_AHEAD]
    vpadal.u32 q12, q8
    veor \a, q8
    vpadal.u32 q12, q9
    veor \b, q9
    vpadal.u32 q12, q10
    veor \c, q10
    vpadal.u32 q12, q11
    veor \d, q11
    .endm

/*
 * Sums the row at `from`, and advances it. Clobbers q8-q11, and keeps the flags.
 * A word's rotation depends only on its column, so q0-q7 gather columns and turn at the close.
 */
    .macro checksum_neon_row from
    checksum_neon_half_row \from, q0, q1, q2, q3
    checksum_neon_half_row \from, q4, q5, q6, q7
    vadd.i64 q13, q12
    .endm
