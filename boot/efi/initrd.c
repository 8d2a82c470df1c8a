#include "boot/efi/initrd.h"

#include "boot/arm.h"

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

bool initrd_ask(struct initrd_offer *offer, const struct firmware *firmware)
{
    const struct boot_services *boot = firmware->system->boot;
    void *handle;

    *offer = (struct initrd_offer){.path = &linux_initrd.vendor};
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

bool initrd_load(struct initrd_offer *offer, const struct firmware *firmware, uint32_t addr)
{
    return check(firmware, offer->source->load(offer->source, offer->path, false, &offer->size,
                                               pointer_to(addr)));
}
