/* Puts a piggy zImage together, as lib/image/format.h lays it out. */
#ifndef HOST_PACK_ASSEMBLE_H
#define HOST_PACK_ASSEMBLE_H

#include "host/codec/codec.h"
#include "host/kernel/kernel.h"
#include "host/pack/link.h"
#include "host/pack/settings.h"

/* All that goes into one zImage. */
struct recipe {
    const struct codec *codec;
    struct kernel kernel; /* with its text offset and bss size known */
    struct settings settings;
    struct span stream;
    struct span dtbs;         /* to append */
    uint32_t summed_dtb_size; /* of the first of them, or 0 to leave it unchecked */
    bool has_efi_entry;
    uint32_t efi_traits;  /* those among STUB_TRAITS */
    struct span rom_data; /* to keep at this offset in the file: */
    size_t rom_data_offset;
};

struct packed {
    struct bytes zimage; /* with its appended trees */
    struct stub stub;
};

/*
 * Proves with the stub's decoder that the stream gives the Image, then fills a zeroed `packed`,
 * which needs packed_free either way.
 */
bool assemble_zimage(const struct recipe *recipe, struct packed *packed);
void packed_free(struct packed *packed);

#endif
