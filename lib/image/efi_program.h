/* The start of the EFI program, where the packer tells it about the kernel. See docs/efi.md. */
#ifndef LIB_IMAGE_EFI_PROGRAM_H
#define LIB_IMAGE_EFI_PROGRAM_H

#define EFI_PROGRAM_MAGIC 0x54494645 /* "EFIT"; the programs of piggy 0.1.0 have no header */

#ifndef __ASSEMBLER__

#include <stdint.h>

/* Linux's EFI stub is built with its kernel, and these are the ways in which builds differ. */
enum efi_trait {
    /* Those of the stub, which the packer learns from the input or is told. */
    TRAIT_WIPE_RAM = 1 << 0,
    TRAIT_IGNORE_DTB = 1 << 1,
    TRAIT_UNMEASURED_INITRD = 1 << 2,
    TRAIT_UNMEASURED_OPTIONS = 1 << 3,
    STUB_TRAITS = 0xffff,

    /* Those of the kernel, which it always reads from the Image. */
    TRAIT_KNOWS_EFI = 1 << 16,
    TRAIT_NEEDS_LPAE = 1 << 17,
    TRAIT_TAKES_ANY_BASE = 1 << 18,   /* that is a multiple of 2 MiB, not only of 16 */
    TRAIT_ZERO_IS_UNMAPPED = 1 << 19, /* as a runtime region's virtual address; else all ones is */
    TRAIT_CANNOT_HIBERNATE = 1 << 20,
    TRAIT_FORCES_CMDLINE = 1 << 21,
};

/* The program ends with the options that were built into the kernel, and a NUL. */
struct efi_program_header {
    uint32_t branch;
    uint32_t magic;
    uint32_t traits;
};

#endif
#endif
