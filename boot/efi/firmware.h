/* The firmware's boot services: its console, its memory and its tables. */
#ifndef BOOT_EFI_FIRMWARE_H
#define BOOT_EFI_FIRMWARE_H

#include "boot/efi/traits.h"
#include "boot/efi/uefi.h"
#include "lib/plan/range.h"

struct firmware {
    void *image_handle;
    struct system_table *system;
    struct range_set allocated;
};

/* Prints a line. The format knows %08x and %u for a uint32_t, and %s for UTF-16. */
void firmware_say(const struct firmware *firmware, const char *format, ...);
#define firmware_fail(...) (firmware_say(__VA_ARGS__), false)

void firmware_wait_for_key(const struct firmware *firmware, uint32_t seconds);

/* These print why they fail; the first then returns NULL. The range is of whole pages. */
void *firmware_allocate(struct firmware *firmware, uint32_t size);
bool firmware_claim(struct firmware *firmware, struct range pages);

/* Leaves the memory as it was, for whatever the firmware tries next. */
void firmware_free_all(struct firmware *firmware);

/* Frees what the firmware has allocated for us, or NULL. */
void firmware_free_pool(const struct firmware *firmware, void *memory);

/* A configuration table, or NULL. */
void *firmware_table(const struct firmware *firmware, const struct guid *name);

/* Installs a table of zeros, in place of any of that name. Says why if it returns NULL. */
void *firmware_add_table(const struct firmware *firmware, const struct guid *name,
                         uint32_t memory_type, uint32_t size);

struct handles {
    void **list; /* for firmware_free_pool */
    uint32_t count;
};

struct handles firmware_handles(const struct firmware *firmware, const struct guid *protocol);

/* The interface of a protocol, on that handle or on any; NULL if there is none. */
void *firmware_protocol(const struct firmware *firmware, void *handle, const struct guid *protocol);
void *firmware_any_protocol(const struct firmware *firmware, const struct guid *protocol);

/* False if it says that its runtime services cannot move to virtual addresses. */
bool firmware_can_move(const struct firmware *firmware);

/* Has it clear the RAM at the next reset, if it can, unless Linux withdraws the request. */
void firmware_ask_to_wipe_ram(const struct firmware *firmware);

/* The values are Linux's. */
enum secure_boot { SECURE_BOOT_UNKNOWN = 1, SECURE_BOOT_OFF, SECURE_BOOT_ON };

enum secure_boot firmware_secure_boot(const struct firmware *firmware);

#endif
