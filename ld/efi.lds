/* The EFI program: code and constants, entered at its first byte, at any multiple of 8. */
OUTPUT_ARCH(arm)
ENTRY(efi_main)

SECTIONS
{
    .text 0 : {
        HIDDEN(program_start = .);
        *(.text.entry)
        *(.text* .rodata*)
        HIDDEN(program_end = .);
    }
    .data : { *(.data .data.* .bss .bss.* COMMON .got .rel.*) }
}

ASSERT(efi_main == 0 && ALIGNOF(.text) <= 8, "the packer could not place the EFI program")
ASSERT(SIZEOF(.data) == 0, "the EFI program has variables or relocations")
