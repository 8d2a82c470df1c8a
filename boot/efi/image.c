#include "boot/efi/image.h"

#include <string.h>

#include "boot/cpu/arm.h"
#include "lib/image/pe.h"
#include "lib/params/tree.h"

#define NO_MACHINE_ID UINT32_MAX

static const struct guid loaded_image_protocol = {
    0x5b1b31a1, 0x9562, 0x11d2, {0x8e, 0x3f, 0x00, 0xa0, 0xc9, 0x69, 0x72, 0x3b}};

static bool part_is_whole(const struct image *image, uint32_t offset, uint32_t size,
                          const struct checksum *expected)
{
    return offset <= image->size && size <= image->size - offset &&
           checksum_matches(image->file + offset, size, expected);
}

bool image_open(struct image *image, struct firmware *firmware)
{
    efi_status status = firmware->system->boot->handle_protocol(
        firmware->image_handle, &loaded_image_protocol, &image->loaded);

    if (status != EFI_SUCCESS)
        return firmware_fail(firmware, "EFI error %08x finding the loaded image", status);
    image->file = image->loaded->base + PE_SECTION_ADDR - PE_HEADERS_SIZE;
    image->size = (uint32_t)image->loaded->size - PE_SECTION_ADDR + PE_HEADERS_SIZE;

    const uint8_t *section = image->file + PE_HEADERS_SIZE;
    uint32_t stub_size = format_stub_size((const void *)section, image->file, image->size);

    if (stub_size > PE_HEADERS_SIZE) {
        image->stub = firmware_allocate(firmware, stub_size);
        if (!image->stub)
            return false;
        memcpy(image->stub, section, sizeof *image->stub);
        memcpy((uint8_t *)image->stub + PE_HEADERS_SIZE, section, stub_size - PE_HEADERS_SIZE);
    }
    if (!image->stub || !format_stub_sum_matches(image->stub))
        return firmware_fail(firmware, "stub damaged: wrong checksum");

    const struct descriptor *descriptor = format_descriptor(image->stub);
    uint32_t end = image->stub->zimage.end;

    /* The stub checks the payload too, but by then the firmware cannot try another kernel. */
    if (!part_is_whole(image, descriptor->payload_offset, end - descriptor->payload_offset,
                       &descriptor->payload_sum))
        return firmware_fail(firmware, "payload damaged: wrong checksum");
    return !descriptor->dtb_size ||
           part_is_whole(image, end, descriptor->dtb_size, &descriptor->dtb_sum) ||
           firmware_fail(firmware, "DTB damaged: wrong checksum");
}

void *image_tree(const struct image *image)
{
    uint32_t end = image->stub->zimage.end;

    if (!format_takes_trailing_tree(format_descriptor(image->stub)) ||
        image->size - end < TREE_HEADER_SIZE || !tree_is_likely(image->file + end))
        return NULL;
    return (void *)(image->file + end);
}

void image_copy(const struct image *image, uint32_t addr, uint32_t zreladdr)
{
    struct piggy_header *copy = pointer_to(addr);
    uint32_t stub_size = format_descriptor(image->stub)->payload_offset;

    memcpy(copy, image->stub, stub_size);
    memcpy(pointer_to(addr + stub_size), image->file + stub_size, copy->zimage.end - stub_size);

    struct descriptor *descriptor = (struct descriptor *)format_descriptor(copy);

    if (!(descriptor->flags & FLAG_SET_MACHINE_ID))
        descriptor->machine_id = NO_MACHINE_ID;
    descriptor->flags &= ~(uint32_t)FLAG_SET_MACHINE_ID;
    descriptor->flags |= FLAG_ENTERED_BY_EFI | FLAG_FIXED_ZRELADDR | FLAG_IGNORE_TRAILING_DTB;
    descriptor->zreladdr = zreladdr;
    descriptor->dtb_size = 0;
    copy->piggy.stub_sum = format_stub_sum(copy);
}
