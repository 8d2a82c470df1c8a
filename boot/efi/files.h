/* Files that the load options name, on the volume that our own file came from. */
#ifndef BOOT_EFI_FILES_H
#define BOOT_EFI_FILES_H

#include "boot/efi/image.h"

/*
 * Joins the files of every argument that starts with `key`, each at a multiple of four bytes as
 * cpio needs. Without a buffer, it only finds *size; with one, it reads no more than that.
 */
bool files_read(const struct image *image, const struct firmware *firmware, const char *key,
                uint8_t *buffer, uint32_t *size);

#endif
