/* The EFI program's header: struct efi_program_header. The firmware calls its first byte. */
#include "lib/image/efi_program.h"

    .section .text.entry, "ax"
    .arm
    .globl program_header
program_header:
    b efi_main
    .word EFI_PROGRAM_MAGIC, 0
