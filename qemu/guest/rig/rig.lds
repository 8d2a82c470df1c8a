/* The decoder rig: one flat file for address 0, with its variables inside. */
ENTRY(rig_start)

SECTIONS
{
    . = 0;
    .text : {
        KEEP(*(.rig.start))
        *(.text .text.* .rodata .rodata.* .data .data.* .bss .bss.*)
    }
}
