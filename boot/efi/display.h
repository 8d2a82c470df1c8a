/* The firmware's framebuffer, which Linux uses until a driver of the display takes over. */
#ifndef BOOT_EFI_DISPLAY_H
#define BOOT_EFI_DISPLAY_H

#include "boot/efi/firmware.h"
#include "boot/efi/wishes.h"

/* Sets the mode, and installs the table that describes it. Does nothing without a framebuffer. */
void display_describe(const struct mode_wish *wish, const struct firmware *firmware);

#endif
