/* Reports the ATAG list, if r2 points at one. */
#include "qemu/guest/sample/sample.h"

enum {
    ATAG_CORE = 0x54410001,
    ATAG_MEM = 0x54410002,
    ATAG_CMDLINE = 0x54410009,
    ATAG_INITRD2 = 0x54420005,
};

static void __init atags_init(void)
{
    const uint32_t *first = (const uint32_t *)entry.r2, *tag;

    report_text("initcall", __func__);
    if (!first || first[1] != ATAG_CORE)
        return;
    for (tag = first; tag[0]; tag += tag[0]) {
        if (tag[1] == ATAG_MEM) {
            report_number("bank_start", tag[3]);
            report_number("bank_size", tag[2]);
        } else if (tag[1] == ATAG_CMDLINE) {
            report_text("bootargs", (const char *)&tag[2]);
        } else if (tag[1] == ATAG_INITRD2) {
            report_initrd(tag[2], tag[3]);
        }
    }
    uint32_t size = (uintptr_t)&tag[2] - (uintptr_t)first;
    report_number("atags_size", size);
    report_number("atags_crc", crc32(first, size));
}
arch_initcall(atags_init);
