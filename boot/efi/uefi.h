/* The parts of the UEFI specification that we use, for a 32-bit core. */
#ifndef BOOT_EFI_UEFI_H
#define BOOT_EFI_UEFI_H

#include <stddef.h>
#include <stdint.h>

typedef uint32_t efi_status;

#define EFI_SUCCESS 0U
#define EFI_LOAD_ERROR 0x80000001U
#define EFI_BUFFER_TOO_SMALL 0x80000005U
#define EFI_NOT_FOUND 0x8000000eU
#define EFI_END_OF_FILE 0x8000001fU

struct guid {
    _Alignas(8) uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
};

enum { ALLOCATE_ANY_PAGES = 0, ALLOCATE_ADDRESS = 2 };
enum { LOCATE_BY_PROTOCOL = 2 };

enum {
    MEMORY_LOADER_CODE = 1,
    MEMORY_LOADER_DATA = 2,
    MEMORY_BOOT_SERVICES_CODE = 3,
    MEMORY_BOOT_SERVICES_DATA = 4,
    MEMORY_CONVENTIONAL = 7,
    MEMORY_ACPI_RECLAIM = 9, /* Linux keeps it as it is, also across kexec */
};

#define MEMORY_WRITE_BACK (1ULL << 3)
#define MEMORY_RUNTIME (1ULL << 63)

enum { VARIABLE_NON_VOLATILE = 1, VARIABLE_FOR_BOOT = 2, VARIABLE_FOR_RUNTIME = 4 };

/* The firmware's may be longer. */
struct memory_descriptor {
    uint32_t type;
    uint64_t physical_start, virtual_start, page_count, attributes;
};

struct table_header {
    uint64_t signature;
    uint32_t revision, size, crc, reserved;
};

struct device_path {
    uint8_t type, subtype;
    uint16_t size;
};

enum { PATH_MEDIA = 4, PATH_MEDIA_VENDOR = 3, PATH_END = 0x7f, PATH_END_ENTIRE = 0xff };

struct boot_services {
    struct table_header header;
    void *raise_tpl, *restore_tpl;
    efi_status (*allocate_pages)(uint32_t how, uint32_t type, uint32_t count, uint64_t *addr);
    efi_status (*free_pages)(uint64_t addr, uint32_t count);
    efi_status (*get_memory_map)(uint32_t *size, void *map, uint32_t *key,
                                 uint32_t *descriptor_size, uint32_t *descriptor_version);
    efi_status (*allocate_pool)(uint32_t type, uint32_t size, void **memory);
    efi_status (*free_pool)(void *memory);
    void *unused_1[9];
    efi_status (*handle_protocol)(void *handle, const struct guid *protocol, void *interface);
    void *unused_2[3];
    efi_status (*locate_device_path)(const struct guid *protocol, const struct device_path **path,
                                     void **handle);
    efi_status (*install_table)(const struct guid *name, void *table);
    void *unused_3[4];
    efi_status (*exit_boot_services)(void *image, uint32_t map_key);
    void *get_monotonic_count;
    efi_status (*stall)(uint32_t microseconds);
    void *unused_4[2];
    efi_status (*disconnect_controller)(void *handle, void *driver, void *child);
    void *unused_5[4];
    efi_status (*locate_handles)(uint32_t how, const struct guid *protocol, void *key,
                                 uint32_t *count, void ***handles);
    efi_status (*locate_protocol)(const struct guid *protocol, void *registration, void *interface);
};

_Static_assert(offsetof(struct boot_services, handle_protocol) == 24 + 4 * 16, "service 16");
_Static_assert(offsetof(struct boot_services, exit_boot_services) == 24 + 4 * 26, "service 26");
_Static_assert(offsetof(struct boot_services, locate_protocol) == 24 + 4 * 37, "service 37");

struct runtime_services {
    struct table_header header;
    void *clock[4];
    efi_status (*set_virtual_address_map)(uint32_t size, uint32_t descriptor_size,
                                          uint32_t descriptor_version, void *map);
    void *convert_pointer;
    efi_status (*get_variable)(const uint16_t *name, const struct guid *vendor,
                               uint32_t *attributes, uint32_t *size, void *data);
    void *get_next_variable_name;
    efi_status (*set_variable)(const uint16_t *name, const struct guid *vendor, uint32_t attributes,
                               uint32_t size, const void *data);
};

enum { SERVICE_SET_VIRTUAL_ADDRESS_MAP = 1 << 7 };

struct runtime_properties {
    uint16_t version, size;
    uint32_t services; /* those that still work after boot services */
};

struct text_input {
    void *reset;
    efi_status (*read_key)(struct text_input *self, uint32_t *key);
};

struct text_output {
    void *reset;
    efi_status (*output_string)(struct text_output *self, const uint16_t *text);
};

/* Its GUID is only word-aligned. */
struct configuration_table {
    uint32_t guid[4];
    void *table;
};

struct system_table {
    struct table_header header;
    void *vendor;
    uint32_t firmware_revision;
    void *input_handle;
    struct text_input *input;
    void *output_handle;
    struct text_output *output;
    void *error_handle, *error;
    struct runtime_services *runtime;
    struct boot_services *boot;
    uint32_t table_count;
    struct configuration_table *tables;
};

struct loaded_image {
    uint32_t revision;
    void *parent, *system, *device, *path, *reserved;
    uint32_t options_size;
    const uint8_t *options;
    const uint8_t *base;
    uint64_t size;
};

struct load_file {
    efi_status (*load)(struct load_file *self, const struct device_path *path, uint8_t boot_policy,
                       uint32_t *size, void *buffer);
};

#define FILE_MODE_READ 1ULL
#define FILE_POSITION_END UINT64_MAX

struct efi_file {
    uint64_t revision;
    efi_status (*open)(struct efi_file *self, struct efi_file **file, const uint16_t *path,
                       uint64_t mode, uint64_t attributes);
    efi_status (*close)(struct efi_file *self);
    void *remove;
    efi_status (*read)(struct efi_file *self, uint32_t *size, void *buffer);
    void *write;
    efi_status (*get_position)(struct efi_file *self, uint64_t *position);
    efi_status (*set_position)(struct efi_file *self, uint64_t position);
};

struct file_system {
    uint64_t revision;
    efi_status (*open_root)(struct file_system *self, struct efi_file **root);
};

#endif
