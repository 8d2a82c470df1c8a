/* How Linux's own EFI stub would treat this kernel: see lib/image/efi_program.h. */
#ifndef HOST_PACK_EFI_TRAITS_H
#define HOST_PACK_EFI_TRAITS_H

#include "host/container/container.h"
#include "lib/image/efi_program.h"

/* Of the stub's trait 1 << index; NULL after the last. */
const char *efi_trait_name(unsigned index);

/* Those of the input's EFI entry, Linux's or ours; without one, those that IKCONFIG implies. */
uint32_t efi_stub_traits(const struct found_kernel *found);

/* Also prints to `options` those that Linux's stub would have built in. */
uint32_t efi_kernel_traits(struct span image, struct bytes *options);

#endif
