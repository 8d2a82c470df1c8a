/* The mock firmware's tables, variables and devices. tests/efi_devices.py fills them in. */
#ifndef QEMU_GUEST_EFI_DEVICES_H
#define QEMU_GUEST_EFI_DEVICES_H

#include "boot/efi/protocols.h"

#define EFI_INVALID_PARAMETER 0x80000002U
#define EFI_UNSUPPORTED 0x80000003U

struct devices;

/* Adds its services to the system table's. */
void devices_start(struct devices *given, struct system_table *system);

/* For handle_protocol: EFI_NOT_FOUND if the handle is no device's. */
efi_status devices_protocol(void *handle, const struct guid *protocol, void **interface);

#endif
