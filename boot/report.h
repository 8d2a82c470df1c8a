/* All that the stub prints. The MMU is off whenever it does: no UART is ever mapped. */
#ifndef BOOT_REPORT_H
#define BOOT_REPORT_H

#include "boot/boot.h"

/* Looks in the descriptor and in boot->console_trees, unless the console is known. Touches no UART.
 */
void report_find_console(struct boot *boot);

/* Prints only if the image was packed with --banner. */
void report_progress(struct boot *boot, const char *text);

/* Prints, and halts or resets. The format knows only %08x, for up to four uint32_t. */
__attribute__((noreturn)) void report_failure(const char *format, ...);

/* For vectors.S. */
__attribute__((noreturn)) void report_exception(uint32_t mode, uint32_t pc, uint32_t data_addr);

#endif
