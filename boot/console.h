/* Writing to a UART that the loader has set up. */
#ifndef BOOT_CONSOLE_H
#define BOOT_CONSOLE_H

#include "lib/params/uart.h"

/* Does nothing if there is no console. */
void console_put(struct uart *console, char character);
void console_print(struct uart *console, const char *text);

/* Waits for what was printed to leave the UART. */
void console_drain(const struct uart *console);

#endif
