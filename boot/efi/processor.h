/* All that the entry does to the core itself. This is ARM code; the rest is Thumb, to be small. */
#ifndef BOOT_EFI_PROCESSOR_H
#define BOOT_EFI_PROCESSOR_H

#include "boot/efi/arena.h"

/* CPSR, and SCTLR or HSCTLR. */
struct processor_state {
    uint32_t status, control;
};

void processor_read_state(struct processor_state *state);
bool processor_has_lpae(void);

/* After boot services: cleans the caches, turns the MMU off and enters the arena's zImage. */
__attribute__((noreturn)) void processor_enter_zimage(const struct arena *arena);

#endif
