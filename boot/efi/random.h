/* The firmware's random number generator. */
#ifndef BOOT_EFI_RANDOM_H
#define BOOT_EFI_RANDOM_H

#include "boot/efi/firmware.h"

/* Returns false if there is no generator, or if it fails. */
bool random_fill(const struct firmware *firmware, void *bytes, uint32_t size);

/* Installs Linux's seed: new bytes, those of a stored seed, and those that a loader has left. */
void random_pass_seed(const struct firmware *firmware);

#endif
