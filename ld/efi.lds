/* The EFI program: code and constants, entered at its first byte, at any multiple of 8. */
OUTPUT_ARCH(arm)
ENTRY(program_header)

SECTIONS
{
    .text 0 : {
        *(.text.entry)
        *(.text* .rodata*)
        HIDDEN(program_end = .);
    }
    .data : { *(.data .data.* .bss .bss.* COMMON .got .rel.*) }
}

ASSERT(program_header == 0 && ALIGNOF(.text) <= 8, "the packer could not place the EFI program")
ASSERT(SIZEOF(.data) == 0, "the EFI program has variables or relocations")
