/*
 * The stub: header, first stack, code, then the piggy data, which the packer supplies. It is
 * linked at 0 and runs anywhere, so it may have no relocations and no variables.
 */
OUTPUT_ARCH(arm)
ENTRY(_start)

PHDRS
{
    image PT_LOAD FLAGS(7);
}

SECTIONS
{
    . = 0;
    .text : {
        KEEP(*(.head))
        *(.head.pe)
        KEEP(*(.head.stack))
        KEEP(*(.head.text))
        *(.text .text.*)
        *(.rodata .rodata.*)
        . = ALIGN(8);
    } :image

    .piggydata : {
        piggy_data = .;
        KEEP(*(.piggydata))
    } :image

    .data : { *(.data .data.* .bss .bss.* COMMON) }
    .got : { *(.got) }
    .rel.dyn : { *(.rel.*) }

    /* The linker insists on these in a position-independent file. They are not loaded. */
    .dynamic 0 (INFO) : { *(.dynamic) } :NONE
    .dynsym 0 (INFO) : { *(.dynsym) }
    .dynstr 0 (INFO) : { *(.dynstr) }
    .hash 0 (INFO) : { *(.hash) }
    .got.plt 0 (INFO) : { *(.got.plt) }

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .comment .note.* .interp .gnu.hash) }
}

ASSERT(SIZEOF(.data) == 0, "the stub has variables, or a table of pointers")
ASSERT(SIZEOF(.got) == 0 && SIZEOF(.rel.dyn) == 0, "the stub has relocations")
