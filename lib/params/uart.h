/* The consoles that the stub can print on. */
#ifndef LIB_PARAMS_UART_H
#define LIB_PARAMS_UART_H

#include <stdbool.h>
#include <stdint.h>

/* All that printing needs: wait until (status & ready_mask) == ready_value, then write a byte. */
struct uart {
    uint32_t data_addr;
    uint32_t status_addr;
    uint32_t ready_mask;
    uint32_t ready_value;
    uint32_t width; /* of a register, in bytes; or one of the two values below */
};

enum { UART_NONE = 0, UART_SEMIHOSTING = 0x100 };

/* Describes a UART of the kind that --console names. Returns false for an unknown kind. */
bool uart_of_kind(struct uart *uart, const char *kind, uint32_t addr);

/* Describes the console that a device tree names, if it has one of a known kind. */
bool uart_of_tree(struct uart *uart, const void *tree);

/* The name of the index-th kind, or NULL past the last. */
const char *uart_kind_name(unsigned index);

#endif
