#include "boot/rom.h"

#include <string.h>

#include "lib/image/part.h"

_Static_assert(HEADER_START == offsetof(struct piggy_header, zimage.start) &&
                   HEADER_END == offsetof(struct piggy_header, zimage.end) &&
                   HEADER_BSS_SIZE == offsetof(struct piggy_header, size.bss_size) &&
                   HEADER_TEXT_OFFSET == offsetof(struct piggy_header, size.text_offset),
               "rom_place.S reads the header");
_Static_assert(DESCRIPTOR_FLAGS == offsetof(struct descriptor, flags) &&
                   DESCRIPTOR_IMAGE_SIZE == offsetof(struct descriptor, image_size) &&
                   DESCRIPTOR_OVERLAY_OFFSET == offsetof(struct descriptor, overlay_offset) &&
                   DESCRIPTOR_ZRELADDR == offsetof(struct descriptor, zreladdr) &&
                   DESCRIPTOR_DTB_SIZE == offsetof(struct descriptor, dtb_size) &&
                   DESCRIPTOR_SIZE == sizeof(struct descriptor) &&
                   IGNORES_TRAILING_DTB == FLAG_IGNORE_TRAILING_DTB,
               "and the descriptor");

void rom_copy_stub(struct piggy_header *copy)
{
    const void *code = &current_boot + 1;
    uint32_t code_offset = address_of(code) - address_of(&stub_header);
    uint32_t size = piggy_data.payload_offset, addr = address_of(copy);
    struct cpu cpu = {0};

    /* The copy will find that it is damaged. */
    if (size < code_offset || size > ROM_COPY_SIZE)
        size = ROM_COPY_SIZE;
    /* Only to stop the loader's caches: a report from here would write to current_boot, in ROM. */
    cpu_take_over(&cpu);
    cpu_hand_back(&cpu);
    cpu_cache(&cpu, CACHE_CLEAN, 0, addr, addr + size);
    memcpy(copy, &stub_header, sizeof *copy);
    memcpy(pointer_to(addr + code_offset), code, size - code_offset);
    /* The copy's no-ops are neither run nor summed. */
    copy->zimage.nops[0] = address_of(&stub_header) - addr;
    cpu_cache(&cpu, CACHE_SET_CONTROL, cpu.loader_control, 0, 0);
}

PART(rom) uint32_t rom_file_distance(void)
{
    return stub_header.zimage.nops[0];
}

PART(rom) void rom_finish_survey(struct boot *boot)
{
    rom_note_copy(&boot->handover, &boot->layout, address_of(&stub_header));
}
