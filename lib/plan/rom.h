/*
 * An image that runs from ROM copies its stub to RAM, and leaves the payload where it is. The
 * layout is surveyed as for any file at that address, and then told of the copy.
 */
#ifndef LIB_PLAN_ROM_H
#define LIB_PLAN_ROM_H

/* The RAM that is sought for the copy. The packer refuses a larger stub. */
#define ROM_COPY_SIZE 0x10000

#ifndef __ASSEMBLER__

#include "lib/plan/handover.h"

void rom_note_copy(struct handover *handover, struct layout *layout, uint32_t copy_addr);

/* For the host: where boot/rom_place.S puts the copy, from the survey of the same boot. */
uint32_t rom_copy_addr(const struct handover *handover, const struct layout *layout);

#endif
#endif
