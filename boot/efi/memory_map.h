/* The firmware's memory map, and the end of its boot services, which goes by that map. */
#ifndef BOOT_EFI_MEMORY_MAP_H
#define BOOT_EFI_MEMORY_MAP_H

#include "boot/efi/firmware.h"

struct memory_map {
    uint8_t *descriptors;
    uint32_t size, capacity, key, descriptor_size, descriptor_version;
};

/* Reads the map, into a new buffer if it has outgrown the last. `map` starts as zeros. */
bool memory_map_read(struct memory_map *map, struct firmware *firmware);

/* Below 4 GiB: the RAM that an operating system may use, and the part that is free now. */
void memory_map_ram(const struct memory_map *map, struct range_set *usable, struct range_set *free);

/* Ends boot services, and brings the map up to date. */
bool memory_map_finish(struct memory_map *map, const struct firmware *firmware);

/*
 * After that, one of these tells Linux where to call the runtime services. The first moves them,
 * the further up the greater `chance` is; the second leaves them at their physical addresses.
 */
void memory_map_move_runtime(const struct memory_map *map, uint16_t chance,
                             const struct firmware *firmware);
void memory_map_keep_runtime(const struct memory_map *map);

#endif
