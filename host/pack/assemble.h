/* Puts a piggy zImage together, as lib/image/format.h lays it out. */
#ifndef HOST_PACK_ASSEMBLE_H
#define HOST_PACK_ASSEMBLE_H

#include "host/codec/codec.h"
#include "host/kernel/kernel.h"
#include "host/pack/settings.h"

struct parts {
    struct span stub; /* an ELF file */
    const struct codec *codec;
    const struct kernel *kernel; /* with its text offset and bss size known */
    const struct settings *settings;
    struct span stream;
    struct span dtbs;         /* to append */
    uint32_t summed_dtb_size; /* of the first of them, or 0 to leave it unchecked */
    bool has_efi_entry;
};

/* Proves with the stub's decoder that the stream gives the Image, then fills the empty `zimage`. */
bool assemble_zimage(const struct parts *parts, struct bytes *zimage);

#endif
