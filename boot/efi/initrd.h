/* The initrd: offered through LoadFile2, or else named by `initrd=`, or else by the tree. */
#ifndef BOOT_EFI_INITRD_H
#define BOOT_EFI_INITRD_H

#include "boot/efi/arena.h"

/*
 * Puts it where Linux can read it, and says where in *initrd, which starts as the tree's. After a
 * failure, which it prints, that is left as it was: the kernel may find its root without one.
 */
void initrd_load(struct range *initrd, struct arena *arena, const struct image *image,
                 struct firmware *firmware);

#endif
