#include "lib/params/uart.h"

#include <string.h>

#include "lib/params/cmdline.h"
#include "lib/params/tree.h"

/*
 * Name; data and status register, as numbers; the status bit, and its value when ready; the shift
 * that makes a number an offset; and the beginnings of its compatible strings.
 */
#define UART_KINDS(KIND)                                                                           \
    KIND("pl011", 0, 6, 5, 0, 2, "arm,pl011 arm,sbsa-uart")                                        \
    KIND("8250", 0, 5, 5, 1, 2, "ti, mrvl, marvell, nvidia, mediatek, nuvoton, brcm,bcm2835-aux")  \
    KIND("8250-8", 0, 5, 5, 1, 0, "ns16 ns8250 snps,dw-apb-uart")                                  \
    KIND("imx", 16, 38, 3, 1, 2, "fsl,imx1-u fsl,imx21-u fsl,imx6q-u")                             \
    KIND("samsung", 8, 4, 1, 1, 2, "samsung,")                                                     \
    KIND("zynq", 12, 11, 4, 0, 2, "cdns,uart xlnx,xuartps")                                        \
    KIND("stm32", 10, 7, 7, 1, 2, "st,stm32h7")                                                    \
    KIND("meson", 0, 3, 21, 0, 2, "amlogic,")                                                      \
    KIND("atmel", 7, 5, 1, 1, 2, "atmel,")

/* Three tables, since the stub can have no pointers in one, and needs no names. */
#define NAME(name, ...) name,
#define REGISTERS(name, data, status, bit, value, shift, ...) {data, status, bit, value, shift},
#define COMPATIBLE(name, data, status, bit, value, shift, compatible) compatible "\n"

static const char names[][12] = {UART_KINDS(NAME) "semihosting"};
static const char compatibles[] = UART_KINDS(COMPATIBLE);
static const struct uart_kind {
    uint8_t data, status, ready_bit, ready_value, shift;
} kinds[] = {UART_KINDS(REGISTERS)};

enum { KIND_COUNT = sizeof kinds / sizeof kinds[0], MAX_ALIAS_SIZE = 32 };

static void describe(struct uart *uart, const struct uart_kind *kind, uint32_t addr, uint32_t shift)
{
    uart->data_addr = addr + ((uint32_t)kind->data << shift);
    uart->status_addr = addr + ((uint32_t)kind->status << shift);
    uart->ready_mask = 1U << kind->ready_bit;
    uart->ready_value = (uint32_t)kind->ready_value << kind->ready_bit;
    uart->width = 1U << kind->shift;
}

bool uart_of_kind(struct uart *uart, const char *kind, uint32_t addr)
{
    for (unsigned i = 0; i <= KIND_COUNT; i++) {
        if (strcmp(kind, names[i]) != 0)
            continue;
        if (i < KIND_COUNT)
            describe(uart, &kinds[i], addr, kinds[i].shift);
        else
            *uart = (struct uart){.width = UART_SEMIHOSTING};
        return true;
    }
    return false;
}

const char *uart_kind_name(unsigned index)
{
    return index <= KIND_COUNT ? names[index] : NULL;
}

static const struct uart_kind *kind_of_compatible(const char *compatible)
{
    const struct uart_kind *kind = kinds;
    const char *unmatched = compatible;

    for (const char *known = compatibles; *known; known++) {
        if (*known > ' ') {
            unmatched = unmatched && *unmatched == *known ? unmatched + 1 : NULL;
            continue;
        }
        if (unmatched)
            return kind;
        kind += *known == '\n';
        unmatched = compatible;
    }
    return NULL;
}

static const struct uart_kind *kind_of_node(const void *tree, int node)
{
    int size;
    const char *list = tree_property(tree, node, "compatible", &size);
    const struct uart_kind *kind = NULL;

    if (!size || list[size - 1] != '\0')
        return NULL;
    for (const char *name = list; name < list + size && !kind; name += strlen(name) + 1)
        kind = kind_of_compatible(name);
    return kind;
}

/* May end in a colon and options. */
static const char *console_path(const void *tree)
{
    int chosen = tree_child(tree, "chosen");
    const char *path = tree_string(tree, chosen, "stdout-path");
    const char *line = tree_string(tree, chosen, "bootargs");
    char alias[MAX_ALIAS_SIZE] = "";

    if (!path)
        path = tree_string(tree, chosen, "linux,stdout-path");
    const char *name = path ? path : "serial0";

    if (*name == '/')
        return name;
    for (int i = 0; i < MAX_ALIAS_SIZE - 1 && name[i] && name[i] != ':'; i++)
        alias[i] = name[i];
    /* Many boards name their console on the command line alone. Linux numbers ports by alias. */
    if (!path && line)
        alias[strlen("serial")] = cmdline_console_digit(line);
    return tree_string(tree, tree_child(tree, "aliases"), alias);
}

bool uart_of_tree(struct uart *uart, const void *tree)
{
    const char *path = console_path(tree);
    uint32_t addr = 0;
    int node = path ? tree_find_device(tree, path, &addr) : -1;
    const struct uart_kind *kind = node < 0 ? NULL : kind_of_node(tree, node);

    if (!kind)
        return false;
    describe(uart, kind, addr + tree_word(tree, node, "reg-offset", 0),
             tree_word(tree, node, "reg-shift", kind->shift) & 7);
    uart->width = tree_word(tree, node, "reg-io-width", uart->width);
    return true;
}
