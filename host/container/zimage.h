/* The header that every zImage has, and the payload of Linux's own. */
#ifndef HOST_CONTAINER_ZIMAGE_H
#define HOST_CONTAINER_ZIMAGE_H

#include "host/container/stream/stream.h"
#include "host/kernel/machine_id.h"
#include "host/kernel/zreladdr.h"

#define ARM_NOP 0xe1a00000
#define EFI_NOP 0xe2255a4d /* starts with "MZ"; two of them cancel out */
#define ZIMAGE_CLAIM_REFUSAL "too large: it claims a kernel of %u bytes, and the limit is 256 MiB"

struct zimage {
    struct span file;     /* up to the end that the header gives */
    uint32_t rom_addr;    /* if it is linked to run from there, or 0 */
    struct span rom_data; /* in `file`, after the stream: a file system, say, at a known address */
    struct optional size_word_offset, image_size, bss_size, text_offset;
    enum byte_order order;
    struct zreladdr zreladdr;     /* of Linux's own wrapper */
    struct machine_id machine_id; /* likewise */
    bool has_efi_entry;
    struct span signature; /* the PE certificates, past `file` and any device trees */
};

struct payload {
    const char *codec;
    struct span stream;
    bool has_checksum;
};

bool zimage_recognise(struct span data);

/* Whether `data` starts with a zImage's no-ops, whatever follows. */
bool zimage_has_nops(struct span data);

/* A loader's code, before the kernel in a flash dump, has the magic but not the no-ops. */
bool zimage_is_sure(struct span data);

#endif
