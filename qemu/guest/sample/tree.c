/* Reports the device tree, if r2 points at one. */
#include <libfdt.h>

#include "qemu/guest/sample/sample.h"

static void __init report_string(const void *tree, const char *path, const char *name)
{
    const char *text = fdt_getprop(tree, fdt_path_offset(tree, path), name, NULL);

    if (text)
        report_text(name, text);
}

/* The low word of a property of one or two cells, or 0. */
static uint32_t __init number(const void *tree, const char *path, const char *name)
{
    int size;
    const fdt32_t *cells = fdt_getprop(tree, fdt_path_offset(tree, path), name, &size);

    return cells ? fdt32_ld(&cells[size / 4 - 1]) : 0;
}

static void __init report_banks(const void *tree)
{
    int address_cells = (int)number(tree, "/", "#address-cells");
    int bank_cells = address_cells + (int)number(tree, "/", "#size-cells");
    int node = -1;

    while ((node = fdt_node_offset_by_prop_value(tree, node, "device_type", "memory",
                                                 sizeof "memory")) >= 0) {
        int size;
        const fdt32_t *cells = fdt_getprop(tree, node, "reg", &size);

        for (int end = bank_cells; end <= size / 4; end += bank_cells) {
            report_number("bank_start", fdt32_ld(&cells[end - bank_cells + address_cells - 1]));
            report_number("bank_size", fdt32_ld(&cells[end - 1]));
        }
    }
}

static void __init tree_init(void)
{
    const void *tree = (const void *)entry.r2;

    report_text("initcall", __func__);
    if (!tree || fdt_check_header(tree))
        return;
    report_number("dtb_size", fdt_totalsize(tree));
    report_number("dtb_crc", crc32(tree, fdt_totalsize(tree)));
    report_string(tree, "/", "model");
    report_string(tree, "/", "serial-number");
    report_string(tree, "/chosen", "bootargs");
    report_banks(tree);

    uint32_t start = number(tree, "/chosen", "linux,initrd-start");
    uint32_t end = number(tree, "/chosen", "linux,initrd-end");
    if (end > start)
        report_initrd(start, end - start);
}
device_initcall(tree_init);
