/* The protocols of the firmware's devices that we use: of UEFI, and of the TCG for the TPM. */
#ifndef BOOT_EFI_PROTOCOLS_H
#define BOOT_EFI_PROTOCOLS_H

#include "boot/efi/uefi.h"

struct random_generator {
    void *get_info;
    efi_status (*generate)(struct random_generator *self, const struct guid *algorithm,
                           uint32_t size, void *bytes);
};

/* The first two have a byte for each colour. Any later format has no framebuffer. */
enum { PIXELS_RGB, PIXELS_BGR, PIXELS_MASKED };
enum { RED, GREEN, BLUE, SPARE, COLOUR_COUNT };

struct graphics_mode {
    uint32_t version, width, height, pixel_format, masks[COLOUR_COUNT], pixels_per_line;
};

struct graphics_state {
    uint32_t mode_count, mode_number;
    const struct graphics_mode *mode;
    uint32_t mode_size;
    uint64_t framebuffer_addr;
};

struct graphics_output {
    efi_status (*query_mode)(struct graphics_output *self, uint32_t number, uint32_t *size,
                             struct graphics_mode **mode);
    efi_status (*set_mode)(struct graphics_output *self, uint32_t number);
    void *copy_block;
    const struct graphics_state *state;
};

struct edid {
    uint32_t size;
    const uint8_t *bytes;
};

enum { PCI_16_BITS = 1 };

struct pci_device {
    void *unused_1[6];
    efi_status (*read_config)(struct pci_device *self, uint32_t width, uint32_t offset,
                              uint32_t count, void *values);
    efi_status (*write_config)(struct pci_device *self, uint32_t width, uint32_t offset,
                               uint32_t count, void *values);
    void *unused_2[6];
    efi_status (*get_location)(struct pci_device *self, uint32_t *segment, uint32_t *bus,
                               uint32_t *device, uint32_t *function);
};

/* The first has one SHA-1 digest in each event; the second, one for each of the TPM's banks. */
enum { LOG_FORMAT_SHA1 = 1, LOG_FORMAT_AGILE = 2 };

struct __attribute__((packed)) tagged_event {
    uint32_t size, header_size;
    uint16_t header_version;
    uint32_t pcr, type;
    uint32_t tag, text_size;
    char text[28];
};

struct tpm {
    void *get_capability;
    efi_status (*get_log)(struct tpm *self, uint32_t format, uint64_t *first_addr,
                          uint64_t *last_addr, uint8_t *is_truncated);
    efi_status (*measure)(struct tpm *self, uint64_t flags, uint64_t addr, uint64_t size,
                          const struct tagged_event *event);
};

#endif
