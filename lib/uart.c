#include "lib/uart.h"

#include <libfdt.h>
#include <string.h>

#include "lib/tree.h"

/* Registers are numbered; `shift` turns a number into an offset. No pointers: see ld/stub.lds. */
struct uart_kind {
    char name[8];
    uint8_t data, status, ready_mask, ready_value, shift;
    char compatible[55]; /* beginnings, separated by spaces */
};

/* A kind with more compatible strings than fit goes on in rows without a name. */
static const struct uart_kind kinds[] = {
    {"pl011", 0, 6, 0x20, 0, 2, "arm,pl011 arm,sbsa-uart"},
    {"8250", 0, 5, 0x20, 0x20, 2, "ti,omap ti,am3 ti,am4 ti,da830 mrvl,pxa mrvl,mmp"},
    {"", 0, 5, 0x20, 0x20, 2, "nvidia,tegra20 mediatek, brcm,bcm2835-aux nuvoton,"},
    {"8250-8", 0, 5, 0x20, 0x20, 0, "ns16 ns8250 snps,dw-apb-uart"},
    {"imx", 16, 38, 0x08, 0x08, 2, "fsl,imx1-uart fsl,imx21-uart fsl,imx6q-uart"},
    {"samsung", 8, 4, 0x02, 0x02, 2, "samsung,"},
    {"zynq", 12, 11, 0x10, 0, 2, "cdns,uart xlnx,xuartps"},
};
enum { KIND_COUNT = sizeof kinds / sizeof kinds[0] };

static void describe(struct uart *uart, const struct uart_kind *kind, uint32_t addr, uint32_t shift)
{
    uart->data_addr = addr + ((uint32_t)kind->data << shift);
    uart->status_addr = addr + ((uint32_t)kind->status << shift);
    uart->ready_mask = kind->ready_mask;
    uart->ready_value = kind->ready_value;
    uart->width = 1U << kind->shift;
}

bool uart_of_kind(struct uart *uart, const char *kind, uint32_t addr)
{
    if (strcmp(kind, "semihosting") == 0) {
        *uart = (struct uart){.width = UART_SEMIHOSTING};
        return true;
    }
    for (unsigned i = 0; i < KIND_COUNT; i++) {
        if (*kind && strcmp(kind, kinds[i].name) == 0) {
            describe(uart, &kinds[i], addr, kinds[i].shift);
            return true;
        }
    }
    return false;
}

const char *uart_kind_name(unsigned index)
{
    for (unsigned i = 0; i < KIND_COUNT; i++) {
        if (kinds[i].name[0] && index-- == 0)
            return kinds[i].name;
    }
    return index == 0 ? "semihosting" : NULL;
}

static bool begins_with_any(const char *text, const char *beginnings)
{
    for (const char *rest = text;; beginnings++) {
        if (*beginnings == ' ' || !*beginnings) {
            if (rest || !*beginnings)
                return rest != NULL;
            rest = text;
        } else if (rest) {
            rest = *rest == *beginnings ? rest + 1 : NULL;
        }
    }
}

static const struct uart_kind *kind_of_node(const void *tree, int node)
{
    int size;
    const char *names = fdt_getprop(tree, node, "compatible", &size);

    if (!names || size == 0 || names[size - 1] != '\0')
        return NULL;
    for (const char *name = names; name < names + size; name += strlen(name) + 1) {
        for (unsigned i = 0; i < KIND_COUNT; i++) {
            if (begins_with_any(name, kinds[i].compatible))
                return &kinds[i];
        }
    }
    return NULL;
}

static int console_node(const void *tree)
{
    int chosen = fdt_subnode_offset(tree, 0, "chosen");
    const char *path = tree_string(tree, chosen, "stdout-path");
    int length = 0;

    if (!path)
        path = tree_string(tree, chosen, "linux,stdout-path");
    /* Many boards name their console on the command line alone; it is usually the first. */
    if (!path)
        path = "serial0";
    while (path[length] && path[length] != ':')
        length++;
    if (*path != '/') {
        /* libfdt would follow an alias that names itself until the stack ran out. */
        int aliases = fdt_subnode_offset(tree, 0, "aliases");

        path = aliases < 0 ? NULL : fdt_getprop_namelen(tree, aliases, path, length, &length);
        if (!path || length-- == 0 || *path != '/')
            return -1;
    }
    return fdt_path_offset_namelen(tree, path, length);
}

bool uart_of_tree(struct uart *uart, const void *tree)
{
    int node = console_node(tree);
    const struct uart_kind *kind = node < 0 ? NULL : kind_of_node(tree, node);
    uint32_t addr;

    if (!kind || !tree_device_address(tree, node, &addr))
        return false;
    describe(uart, kind, addr + tree_word(tree, node, "reg-offset", 0),
             tree_word(tree, node, "reg-shift", kind->shift) & 7);
    uart->width = tree_word(tree, node, "reg-io-width", uart->width);
    return true;
}
