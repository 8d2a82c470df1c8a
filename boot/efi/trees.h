/* The device tree that the kernel is given. */
#ifndef BOOT_EFI_TREES_H
#define BOOT_EFI_TREES_H

#include "boot/efi/image.h"
#include "boot/efi/memory_map.h"
#include "lib/params/tree.h"

struct tree_source {
    struct params params; /* our own copy of the chosen tree */
    struct tree_index index;
    const char *cmdline;         /* the load options, or else what the firmware's tree says */
    struct range initrd;         /* of the firmware's tree, until another is loaded */
    struct range cmdline_initrd; /* from `initrd=ADDR,SIZE`; it is only kept clear of */
};

/* source->cmdline starts as the load options. */
bool trees_choose(struct tree_source *source, const struct image *image, struct firmware *firmware);

/* The most that the kernel's tree takes, also after the stub has edited it. */
uint32_t trees_capacity(const struct tree_source *source);

/* Writes the kernel's tree: the source, and what Linux must know of the firmware. */
bool trees_write(const struct tree_source *source, uint32_t addr, const struct memory_map *map,
                 const struct firmware *firmware);

/* Needs no boot services, and cannot fail. */
void trees_update_map(uint32_t addr, const struct memory_map *map);

#endif
