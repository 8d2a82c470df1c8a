/* Our own file, as the firmware has loaded it: read-only, and with a gap after the headers. */
#ifndef BOOT_EFI_IMAGE_H
#define BOOT_EFI_IMAGE_H

#include "boot/efi/firmware.h"
#include "lib/image/format.h"

struct image {
    const struct loaded_image *loaded;
    const uint8_t *file; /* holds only from PE_HEADERS_SIZE on */
    uint32_t size;
    struct piggy_header *stub; /* a copy of all that precedes the payload */
};

/* Finds the file, and checks the sums of stub, payload and packed tree. */
bool image_open(struct image *image, struct firmware *firmware);

/* The appended tree that the stub would use, or NULL. */
void *image_tree(const struct image *image);

/* Copies the zImage, set to decompress to zreladdr and to take only the tree in r2. */
void image_copy(const struct image *image, uint32_t addr, uint32_t zreladdr);

#endif
