/* What the packer has written into this program about its kernel. */
#ifndef BOOT_EFI_TRAITS_H
#define BOOT_EFI_TRAITS_H

#include <stdbool.h>

#include "lib/image/efi_program.h"

extern const struct efi_program_header program_header;
extern const char program_end[]; /* where the built-in options are */

static inline bool has_trait(enum efi_trait trait)
{
    return program_header.traits & trait;
}

#endif
