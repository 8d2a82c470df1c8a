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
    /* zlib's fixed tables and messages: inflate notes their addresses, and nothing reads them. */
    .unread 0 (INFO) : { */inflate.c.o(.rodata.lenfix* .rodata.distfix* .rodata.*str1*) } :NONE

    /*
     * What runs only in a work area: the later steps with the helpers that were not inlined into
     * them, then the codec's folder and its library. The packer compresses it into the piggy
     * data. It comes first here only to have the first pick.
     */
    .overlay 0xc000 (INFO) : {
        KEEP(*(.overlay.entry))
        *(.overlay .text.fdt_splice_* .text.fdt_setprop* .text.*_of_root* .text.set_string*)
        *(.text.set_pointer* .text.make_property* .text.put_number* .text.append*)
        */arm/lib/codec/*(.text* .rodata*)
        */arm//*(.text* .rodata*)
        *libgcc.a:*div*(.text*)
        *libgcc.a:_dvmd*(.text*)
        . = ALIGN(4);
    } :NONE

    .text 0 : {
        KEEP(*(.head))
        KEEP(*(.head.stack))
        KEEP(*(.head.text))
        *(.text* .rodata*)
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

NOCROSSREFS_TO(.overlay .text)
ASSERT(SIZEOF(.data) == 0, "the stub has variables, or a table of pointers")
ASSERT(SIZEOF(.got) == 0 && SIZEOF(.rel.dyn) == 0, "the stub has relocations")
