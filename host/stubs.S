/* The stubs, inside the packer. */

    .macro stub name
    .globl \name\()_stub, \name\()_stub_end
    .balign 16
\name\()_stub:
    .incbin "\name\().elf"
\name\()_stub_end:
    .endm

    .section .rodata
#define CODEC(name) stub name;
    CODEC_LIST

    .section .note.GNU-stack, "", %progbits
