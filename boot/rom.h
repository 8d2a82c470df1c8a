/* Running from ROM: see docs/rom.md. */
#ifndef BOOT_ROM_H
#define BOOT_ROM_H

#include "lib/plan/rom.h"

/* For rom_place.S. rom.c checks them against the C definitions. */
#define HEADER_START 0x28
#define HEADER_END 0x2c
#define HEADER_BSS_SIZE 0x4c
#define HEADER_TEXT_OFFSET 0x50
#define DESCRIPTOR_FLAGS 0x08
#define DESCRIPTOR_IMAGE_SIZE 0x14
#define DESCRIPTOR_OVERLAY_OFFSET 0x30
#define DESCRIPTOR_ZRELADDR 0x38
#define DESCRIPTOR_DTB_SIZE 0x40
#define DESCRIPTOR_SIZE 0x70
#define IGNORES_TRAILING_DTB 8

#ifndef __ASSEMBLER__

#include "boot/boot.h"

/* Runs in ROM, on the first stack of the copy. Leaves the core as a loader would for the copy. */
void rom_copy_stub(struct piggy_header *copy);

/* From this copy of the stub to the file, modulo 2^32. Only until the stub is in a work area. */
uint32_t rom_file_distance(void);

/* After handover_survey. */
void rom_finish_survey(struct boot *boot);

static inline uint32_t file_addr(void)
{
    return address_of(&stub_header) + rom_file_distance();
}

#endif
#endif
