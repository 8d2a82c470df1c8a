/*
 * The arena: whole sections of RAM, allocated from the firmware, in which the stub does all its
 * work. From the bottom it holds the kernel, the fence, the zImage, the kernel's tree, and room
 * for the stub's work area and workspace.
 */
#ifndef BOOT_EFI_ARENA_H
#define BOOT_EFI_ARENA_H

#include "boot/efi/trees.h"

struct arena {
    struct range range;
    uint32_t zreladdr, fence_addr, zimage_addr, tree_addr;
    struct range initrd_pages; /* outside the arena, and empty if none was asked for */
};

/* Allocates the lowest arena there is, since Linux drops the RAM below it, and the initrd's pages.
 */
bool arena_allocate(struct arena *arena, const struct image *image, const struct tree_source *tree,
                    uint32_t initrd_size, struct firmware *firmware);

#endif
