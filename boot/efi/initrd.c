#include "boot/efi/initrd.h"

#include <string.h>

#include "boot/cpu/arm.h"
#include "boot/efi/files.h"
#include "boot/efi/tpm.h"

struct offer {
    struct load_file *source;
    const struct device_path *path;
    uint32_t size; /* 0 if there is no offer */
};

static const struct guid load_file_2_protocol = {
    0x4006c0c1, 0xfcb3, 0x403e, {0x99, 0x6d, 0x4a, 0x6c, 0x87, 0x24, 0xe0, 0x6d}};

/* The path on which loaders offer Linux its initrd. */
static const struct __attribute__((packed, aligned(4))) {
    struct device_path vendor;
    struct guid name;
    struct device_path end;
} linux_initrd = {
    {PATH_MEDIA, PATH_MEDIA_VENDOR, sizeof(struct device_path) + sizeof(struct guid)},
    {0x5568e427, 0x68fc, 0x4f3d, {0xac, 0x74, 0xca, 0x55, 0x52, 0x31, 0xcc, 0x68}},
    {PATH_END, PATH_END_ENTIRE, sizeof(struct device_path)},
};

static bool check(const struct firmware *firmware, efi_status status)
{
    return status == EFI_SUCCESS ||
           firmware_fail(firmware, "EFI error %08x loading the initrd", status);
}

static bool ask_for_offer(struct offer *offer, const struct firmware *firmware)
{
    const struct boot_services *boot = firmware->system->boot;
    void *handle;

    *offer = (struct offer){.path = &linux_initrd.vendor};
    efi_status status = boot->locate_device_path(&load_file_2_protocol, &offer->path, &handle);

    if (status == EFI_SUCCESS)
        status = boot->handle_protocol(handle, &load_file_2_protocol, &offer->source);
    if (status == EFI_SUCCESS)
        status = offer->source->load(offer->source, offer->path, false, &offer->size, NULL);
    if (status == EFI_BUFFER_TOO_SMALL)
        return true;
    offer->size = 0;
    return status == EFI_NOT_FOUND || check(firmware, status);
}

/* From the offer or the files. Empty if there are none, or after a failure. */
static struct range fetch(struct arena *arena, const struct image *image, struct firmware *firmware)
{
    const struct range none = {0, 0};
    struct offer offer;

    if (!ask_for_offer(&offer, firmware))
        return none;
    uint32_t size = offer.size;

    if (!size && (!files_read(image, firmware, "initrd=", NULL, &size) || !size))
        return none;
    void *place = arena_allocate_initrd(arena, size, firmware);

    if (!place)
        return none;
    bool is_loaded =
        offer.size
            ? check(firmware, offer.source->load(offer.source, offer.path, false, &size, place))
            : files_read(image, firmware, "initrd=", place, &size);

    return is_loaded ? range_at(address_of(place), size) : none;
}

/* A range that is not RAM is stale. It cannot be read, and Linux ignores it. */
static void move_to_lowmem(struct range *initrd, struct arena *arena, struct firmware *firmware)
{
    struct range_set usable, free;
    uint32_t size = range_size(*initrd);

    memory_map_ram(arena->map, &usable, &free);
    if (range_contains(arena->lowmem_above, *initrd) || !range_set_contains(&usable, *initrd))
        return;
    void *place = arena_allocate_initrd(arena, size, firmware);

    if (place)
        *initrd = range_at(address_of(memmove(place, pointer_to(initrd->start), size)), size);
}

void initrd_load(struct range *initrd, struct arena *arena, const struct image *image,
                 struct firmware *firmware)
{
    struct range fetched = fetch(arena, image, firmware);

    if (!range_is_empty(fetched)) {
        *initrd = fetched;
        if (!has_trait(TRAIT_UNMEASURED_INITRD))
            tpm_measure_initrd(fetched, firmware);
    } else if (!range_is_empty(*initrd)) {
        move_to_lowmem(initrd, arena, firmware);
    }
}
