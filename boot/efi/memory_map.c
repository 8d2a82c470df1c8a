#include "boot/efi/memory_map.h"

enum {
    /* Linux maps the runtime services as a process. With any split, those have this much. */
    RUNTIME_START = 0x20000000,
    RUNTIME_END = 0x3f000000,
    RUNTIME_STEP = 2 << 20, /* between the places that a random start is chosen from */
    /* A timer, or a handler of the exit itself, may change the map after we have read it. */
    EXIT_ATTEMPTS = 4,
    LAST_GROWTH = PAGE_BYTES, /* by then, nothing may be allocated */
};

static struct memory_descriptor *descriptor_at(const struct memory_map *map, uint32_t offset)
{
    return (struct memory_descriptor *)(map->descriptors + offset);
}

static efi_status refresh(struct memory_map *map, const struct firmware *firmware)
{
    map->size = map->capacity;
    return firmware->system->boot->get_memory_map(&map->size, map->descriptors, &map->key,
                                                  &map->descriptor_size, &map->descriptor_version);
}

bool memory_map_read(struct memory_map *map, struct firmware *firmware)
{
    efi_status status;

    while ((status = refresh(map, firmware)) == EFI_BUFFER_TOO_SMALL ||
           (status == EFI_SUCCESS && map->capacity - map->size < LAST_GROWTH)) {
        map->capacity = map->size + 2 * LAST_GROWTH;
        map->descriptors = firmware_allocate(firmware, map->capacity);
        if (!map->descriptors)
            return false;
    }
    return status == EFI_SUCCESS ||
           firmware_fail(firmware, "EFI error %08x reading the memory map", status);
}

static struct range range_of(const struct memory_descriptor *descriptor)
{
    uint64_t size = descriptor->page_count * PAGE_BYTES;

    if (descriptor->physical_start >= ADDRESS_LIMIT)
        return (struct range){0, 0};
    return range_at((uint32_t)descriptor->physical_start, size >> 32 ? UINT32_MAX : (uint32_t)size);
}

void memory_map_ram(const struct memory_map *map, struct range_set *usable, struct range_set *free)
{
    usable->count = free->count = 0;
    for (uint32_t offset = 0; offset < map->size; offset += map->descriptor_size) {
        const struct memory_descriptor *descriptor = descriptor_at(map, offset);
        uint32_t type = descriptor->type;

        if (!(descriptor->attributes & MEMORY_WRITE_BACK))
            continue;
        if (type == MEMORY_CONVENTIONAL)
            range_set_add(free, range_of(descriptor));
        if (type == MEMORY_CONVENTIONAL ||
            (type >= MEMORY_LOADER_CODE && type <= MEMORY_BOOT_SERVICES_DATA))
            range_set_add(usable, range_of(descriptor));
    }
}

bool memory_map_finish(struct memory_map *map, const struct firmware *firmware)
{
    efi_status status = EFI_LOAD_ERROR;

    for (int i = 0; i < EXIT_ATTEMPTS && status != EFI_SUCCESS; i++) {
        status = refresh(map, firmware);
        if (status == EFI_SUCCESS)
            status = firmware->system->boot->exit_boot_services(firmware->image_handle, map->key);
    }
    return status == EFI_SUCCESS ||
           firmware_fail(firmware, "EFI error %08x leaving boot services", status);
}

/* Leaves no gaps, so that a driver's code and data, which are neighbours, stay so. */
static uint64_t assign_addresses(const struct memory_map *map, uint64_t next)
{
    for (uint32_t offset = 0; offset < map->size; offset += map->descriptor_size) {
        struct memory_descriptor *descriptor = descriptor_at(map, offset);

        if (descriptor->attributes & MEMORY_RUNTIME) {
            descriptor->virtual_start = next;
            next += descriptor->page_count * PAGE_BYTES;
        }
    }
    return next;
}

void memory_map_move_runtime(const struct memory_map *map, uint16_t chance,
                             const struct firmware *firmware)
{
    uint64_t end = assign_addresses(map, RUNTIME_START);

    if (end <= RUNTIME_END) {
        uint32_t places = (RUNTIME_END - (uint32_t)end) / RUNTIME_STEP + 1;

        assign_addresses(map, RUNTIME_START + (chance * places >> 16) * RUNTIME_STEP);
        if (firmware->system->runtime->set_virtual_address_map(map->size, map->descriptor_size,
                                                               map->descriptor_version,
                                                               map->descriptors) == EFI_SUCCESS)
            return;
    }
    /* Linux then does without runtime services. */
    for (uint32_t offset = 0; offset < map->size; offset += map->descriptor_size)
        descriptor_at(map, offset)->virtual_start =
            has_trait(TRAIT_ZERO_IS_UNMAPPED) ? 0 : UINT64_MAX;
}

void memory_map_keep_runtime(const struct memory_map *map)
{
    for (uint32_t offset = 0; offset < map->size; offset += map->descriptor_size) {
        struct memory_descriptor *descriptor = descriptor_at(map, offset);

        if (descriptor->attributes & MEMORY_RUNTIME)
            descriptor->virtual_start = descriptor->physical_start;
    }
}
