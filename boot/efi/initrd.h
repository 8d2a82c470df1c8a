/* The initrd that a loader offers through the LoadFile2 protocol. */
#ifndef BOOT_EFI_INITRD_H
#define BOOT_EFI_INITRD_H

#include "boot/efi/firmware.h"

struct initrd_offer {
    struct load_file *source;
    const struct device_path *path;
    uint32_t size; /* 0 if there is no offer */
};

bool initrd_ask(struct initrd_offer *offer, const struct firmware *firmware);

/* Loads it to `addr`, and corrects its size. */
bool initrd_load(struct initrd_offer *offer, const struct firmware *firmware, uint32_t addr);

#endif
