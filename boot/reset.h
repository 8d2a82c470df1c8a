/* --on-failure reset. Without it these do nothing. */
#ifndef BOOT_RESET_H
#define BOOT_RESET_H

#include "boot/boot.h"

/* Loaders add the PSCI node to their own tree, which an appended one is about to replace. */
void reset_note_firmware(struct boot *boot, const void *loaders_tree);

/*
 * With the MMU off, tries every way to reset the board. It may return, since a reset takes time.
 * A way that traps leads to another report, and that call goes on with the next way.
 */
void reset_board(struct boot *boot);

#endif
