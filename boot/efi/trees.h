/* The two device trees that the stub is given: the kernel's, and one that fences the stub in. */
#ifndef BOOT_EFI_TREES_H
#define BOOT_EFI_TREES_H

#include "boot/efi/image.h"
#include "boot/efi/memory_map.h"
#include "lib/tree.h"

enum { FENCE_SIZE = 88 };

struct tree_source {
    struct params params; /* the appended tree, or else the firmware's */
    struct tree_index index;
    /* Of the firmware's tree, until the load options and LoadFile2 say otherwise. */
    const char *cmdline;
    struct range initrd;
};

bool trees_choose(struct tree_source *source, const struct image *image,
                  const struct firmware *firmware);

/* The most that the kernel's tree takes, also after the stub has edited it. */
uint32_t trees_capacity(const struct tree_source *source);

/* Writes the kernel's tree: the source, and what Linux must know of the firmware. */
bool trees_write(const struct tree_source *source, uint32_t addr, const struct memory_map *map,
                 const struct firmware *firmware);

/* Needs no boot services, and cannot fail. */
void trees_update_map_size(uint32_t addr, const struct memory_map *map);

/* Writes FENCE_SIZE bytes: an empty tree that reserves everything from `limit` up. */
void trees_write_fence(uint32_t addr, uint32_t limit);

#endif
