/* The firmware's boot services: its console, its memory and its tables. */
#ifndef BOOT_EFI_FIRMWARE_H
#define BOOT_EFI_FIRMWARE_H

#include "boot/efi/uefi.h"
#include "lib/plan/range.h"

struct firmware {
    void *image_handle;
    struct system_table *system;
    struct range_set allocated;
};

/* Prints a line. The format knows %08x for a uint32_t, and %s for UTF-16. */
void firmware_say(const struct firmware *firmware, const char *format, ...);
#define firmware_fail(...) (firmware_say(__VA_ARGS__), false)

/* These print why they fail; the first then returns NULL. The range is of whole pages. */
void *firmware_allocate(struct firmware *firmware, uint32_t size);
bool firmware_claim(struct firmware *firmware, struct range pages);

/* Leaves the memory as it was, for whatever the firmware tries next. */
void firmware_free_all(struct firmware *firmware);

/* The device tree in the configuration table, or NULL. */
void *firmware_tree(const struct firmware *firmware);

/* The values are Linux's. */
enum secure_boot { SECURE_BOOT_UNKNOWN = 1, SECURE_BOOT_OFF, SECURE_BOOT_ON };

enum secure_boot firmware_secure_boot(const struct firmware *firmware);

#endif
