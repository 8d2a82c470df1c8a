/* The zImage header and the entry. */
#include "lib/format.h"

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

    .section .head.text, "ax"
entry:
    bl codec_decode
    b .

    .section .piggydata, "a"
    .word 0, 0
