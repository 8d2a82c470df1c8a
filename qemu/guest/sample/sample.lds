/* Laid out like vmlinux, so that the packer finds the text offset and the bss as it does there. */
ENTRY(stext)

PHDRS { all PT_LOAD FLAGS(7); }

SECTIONS
{
    /DISCARD/ : { *(.exit.text .exitcall.exit .ARM.exidx*) *(.dynamic .dynsym .dynstr .*hash) }

    . = 0xc0008000;
    .text : { _text = .; KEEP(*(.head.text)) *(.text .text.* .glue_7* .v4_bx) } :all
    .rodata : { *(.rodata .rodata.*) KEEP(*(.ballast)) }

    .init.text : ALIGN(4) { __init_begin = .; *(.init.text) }
    .init.data : ALIGN(4) {
        __initcall_start = .;
        KEEP(*(SORT(.initcall?.init)))
        __initcall_end = .;
    }
    .rel.dyn : { relocations = .; *(.rel.*) }
    __init_end = .;

    .data : { *(.data .data.* .got .got.plt) . = ALIGN(8); _edata = .; }
    .bss : ALIGN(8) {
        __bss_start = .;
        *(.bss .bss.* COMMON)
        . = ALIGN(8) + 256K; /* the stack, large enough for tests to put things in its way */
        __bss_stop = .;
        end = .;
    }
}
