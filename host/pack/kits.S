/* The stubs' kits and the EFI program, inside the packer. */

    .macro embed name, file
    .globl \name, \name\()_end
    .balign 16
\name:
    .incbin "\file"
\name\()_end:
    .endm

    .section .rodata
#define CODEC(name) embed name##_kit, name.elf;
    CODEC_LIST
    embed efi_program, efi.bin

    .section .note.GNU-stack, "", %progbits
