/*
 * The kit of one codec: all that its stub might need, with each function and table in a section
 * of its own (--unique) and the relocations between them (--emit-relocs). The packer picks the
 * sections that an image uses and gives them their places: see host/pack/link.h.
 */
OUTPUT_ARCH(arm)
ENTRY(_start)

SECTIONS
{
    .head 0 : {
        KEEP(*(.head))
        KEEP(*(.head.stack))
        KEEP(*(.head.text))
    }
    .overlay : { KEEP(*(.overlay)) }
    .piggydata : ALIGN(8) {
        piggy_data = .;
        KEEP(*(.piggydata))
    }

    .data : { *(.data .data.* .bss .bss.* COMMON) }
    .got : { *(.got) }

    /* zlib's fixed tables and messages: inflate notes their addresses, and nothing reads them. */
    .unread 0 (INFO) : { *inflate.c.o(.rodata.lenfix* .rodata.distfix* .rodata.*str1*) }

    /* The linker insists on these in a position-independent file. They are not loaded. */
    .dynamic 0 (INFO) : { *(.dynamic) }
    .dynsym 0 (INFO) : { *(.dynsym) }
    .dynstr 0 (INFO) : { *(.dynstr) }
    .hash 0 (INFO) : { *(.hash) }
    .got.plt 0 (INFO) : { *(.got.plt) }

    /* Without these lines, --unique would keep each object's debug data apart too. */
    .debug_abbrev 0 : { *(.debug_abbrev) }
    .debug_aranges 0 : { *(.debug_aranges) }
    .debug_frame 0 : { *(.debug_frame) }
    .debug_info 0 : { *(.debug_info) }
    .debug_line 0 : { *(.debug_line) }
    .debug_line_str 0 : { *(.debug_line_str) }
    .debug_loclists 0 : { *(.debug_loclists) }
    .debug_rnglists 0 : { *(.debug_rnglists) }
    .debug_str 0 : { *(.debug_str) }
    .ARM.attributes 0 : { *(.ARM.attributes) }

    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .comment .note.* .interp .gnu.hash) }
}

/* The stub is moved by copying it. The packer refuses any relocation that is not PC-relative. */
ASSERT(SIZEOF(.data) == 0 && SIZEOF(.got) == 0, "the stub has variables, or a table of pointers")
