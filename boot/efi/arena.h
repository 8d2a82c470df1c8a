/*
 * The arena: RAM, allocated from the firmware, in which the stub does all its work. From the
 * bottom it holds the kernel's first page tables, the kernel, the zImage, the kernel's tree, and
 * room for the stub's work area and workspace.
 */
#ifndef BOOT_EFI_ARENA_H
#define BOOT_EFI_ARENA_H

#include "boot/efi/trees.h"

struct arena {
    struct range range;
    struct range lowmem_above; /* where an initrd may lie */
    uint32_t zreladdr, zimage_addr, tree_addr;

    /* These two know what is free: the firmware may not have seen the tree. */
    struct memory_map *map;
    const struct tree_source *tree;
};

/* Allocates the lowest arena there is, since Linux drops the RAM below it. Needs map and tree. */
bool arena_allocate(struct arena *arena, const struct image *image, struct firmware *firmware);

/* Allocates pages in lowmem_above. Returns NULL on failure. */
void *arena_allocate_initrd(struct arena *arena, uint32_t size, struct firmware *firmware);

#endif
