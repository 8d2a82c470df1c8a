/* The EFI entry in a piggy zImage: a PE header in the first stack, a program after the stream. */
#ifndef HOST_PACK_EFI_H
#define HOST_PACK_EFI_H

#include "host/util/bytes.h"
#include "lib/image/format.h"

/* Once the stream is there, and before anything is summed. */
void efi_add_program(struct bytes *zimage, uint32_t stub_traits, struct span image);

/* Of an image with the entry, whose sums have been checked. */
uint32_t efi_program_traits(const struct piggy_header *header);

/* Last, when the sums and the appended trees are there too. */
void efi_add_headers(struct bytes *file);

/* Clears what efi_add_headers wrote in a copy of the first stack, if that is as it was written. */
bool efi_clear_headers(const struct piggy_header *header, uint8_t *copy);

#endif
