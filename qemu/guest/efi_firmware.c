/*
 * As much UEFI firmware as the EFI entry calls, for what real firmware will not do on request.
 * tests/efi_mock.py loads the image and fills in the script. Runs at any address.
 */
#include <stdbool.h>
#include <string.h>

#include "lib/plan/range.h"
#include "qemu/guest/efi_devices.h"

enum { SYS_WRITEC = 3, SYS_EXIT = 0x18, APPLICATION_EXIT = 0x20026 };
enum { MEMORY_RUNTIME_CODE = 5, MEMORY_RUNTIME_DATA = 6, DESCRIPTOR_SIZE = 56 };

static struct script {
    void *stack;
    efi_status (*entry)(void *image_handle, struct system_table *system);
    const uint8_t *image;
    uint32_t image_size;
    const uint8_t *options;
    uint32_t options_size;
    struct devices *devices;
    const void *initrd;
    uint32_t initrd_size;
    efi_status initrd_status, virtual_map_status;
    uint32_t calls_until_failure; /* of allocate_pages */
    uint32_t stale_maps;          /* times that the map changes as boot services are to end */
    uint32_t ram_start, page_count;

    efi_status result; /* of the entry */
    uint32_t has_left, late_calls, key;
    uint8_t page_types[];
} * script;

static struct loaded_image loaded;
static struct load_file initrd_source;

static void semihosting(uint32_t operation, uintptr_t argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register uintptr_t r1 __asm__("r1") = argument;

    __asm__ volatile("svc 0x123456" : "+r"(r0) : "r"(r1) : "memory");
}

static efi_status output_string(struct text_output *self, const uint16_t *text)
{
    (void)self;
    for (; *text; text++)
        semihosting(SYS_WRITEC, (uintptr_t)text);
    return EFI_SUCCESS;
}

static bool retype(uint64_t addr, uint32_t count, uint8_t from, uint8_t to)
{
    uint32_t first = (uint32_t)(addr - script->ram_start) / PAGE_BYTES;

    if (addr % PAGE_BYTES || first >= script->page_count || count > script->page_count - first)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (script->page_types[first + i] != from)
            return false;
    }
    memset(script->page_types + first, to, count);
    script->key++;
    return true;
}

static bool take_from_top(uint8_t type, uint32_t count, uint64_t *addr)
{
    for (uint32_t page = script->page_count; page-- > 0;) {
        *addr = script->ram_start + page * PAGE_BYTES;
        if (retype(*addr, count, MEMORY_CONVENTIONAL, type))
            return true;
    }
    return false;
}

static efi_status allocate_pages(uint32_t how, uint32_t type, uint32_t count, uint64_t *addr)
{
    script->late_calls += script->has_left;
    if (--script->calls_until_failure == 0)
        return EFI_NOT_FOUND;
    bool is_done = how == ALLOCATE_ADDRESS
                       ? retype(*addr, count, MEMORY_CONVENTIONAL, (uint8_t)type)
                       : take_from_top((uint8_t)type, count, addr);

    return is_done ? EFI_SUCCESS : EFI_NOT_FOUND;
}

static efi_status free_pages(uint64_t addr, uint32_t count)
{
    return retype(addr, count, MEMORY_LOADER_DATA, MEMORY_CONVENTIONAL) ? EFI_SUCCESS
                                                                        : EFI_NOT_FOUND;
}

static efi_status get_memory_map(uint32_t *size, void *map, uint32_t *key,
                                 uint32_t *descriptor_size, uint32_t *descriptor_version)
{
    uint32_t capacity = *size;

    *size = 0;
    for (uint32_t first = 0, end = 0; first < script->page_count; first = end) {
        uint8_t type = script->page_types[first];
        bool is_runtime = type == MEMORY_RUNTIME_CODE || type == MEMORY_RUNTIME_DATA;

        while (end < script->page_count && script->page_types[end] == type)
            end++;
        if (*size + DESCRIPTOR_SIZE <= capacity)
            *(struct memory_descriptor *)((uint8_t *)map + *size) = (struct memory_descriptor){
                type, script->ram_start + first * PAGE_BYTES, 0, end - first,
                MEMORY_WRITE_BACK | (is_runtime ? MEMORY_RUNTIME : 0)};
        *size += DESCRIPTOR_SIZE;
    }
    *key = script->key;
    *descriptor_size = DESCRIPTOR_SIZE;
    *descriptor_version = 1;
    return *size <= capacity ? EFI_SUCCESS : EFI_BUFFER_TOO_SMALL;
}

static efi_status exit_boot_services(void *image, uint32_t key)
{
    uint64_t addr;

    script->has_left = true;
    if (script->stale_maps) /* alternate types, so that the map grows each time */
        take_from_top((uint8_t)(MEMORY_BOOT_SERVICES_CODE + script->stale_maps-- % 2), 1, &addr);
    return image == &loaded && key == script->key ? EFI_SUCCESS : EFI_INVALID_PARAMETER;
}

/* But for a display, a handle is its only interface. */
static efi_status handle_protocol(void *handle, const struct guid *protocol, void *interface)
{
    efi_status status = devices_protocol(handle, protocol, interface);

    if (status != EFI_NOT_FOUND)
        return status;
    *(void **)interface = handle;
    return handle ? EFI_SUCCESS : EFI_INVALID_PARAMETER;
}

static efi_status locate_device_path(const struct guid *protocol, const struct device_path **path,
                                     void **handle)
{
    (void)protocol;
    (void)path;
    *handle = &initrd_source;
    return script->initrd ? EFI_SUCCESS : EFI_NOT_FOUND;
}

static efi_status load_initrd(struct load_file *self, const struct device_path *path,
                              uint8_t boot_policy, uint32_t *size, void *buffer)
{
    bool fits = buffer && *size >= script->initrd_size;

    (void)self;
    (void)path;
    if (boot_policy)
        return EFI_UNSUPPORTED;
    *size = script->initrd_size;
    if (fits)
        memcpy(buffer, script->initrd, *size);
    return fits ? script->initrd_status : EFI_BUFFER_TOO_SMALL;
}

static efi_status set_virtual_address_map(uint32_t size, uint32_t descriptor_size, uint32_t version,
                                          void *map)
{
    return script->has_left && map && size && descriptor_size == DESCRIPTOR_SIZE && version == 1
               ? script->virtual_map_status
               : EFI_INVALID_PARAMETER;
}

__attribute__((used)) static void run(struct script *given)
{
    static struct boot_services boot;
    static struct runtime_services runtime;
    static struct text_output output;
    static struct system_table system;

    /* Assigned one by one, since an initialiser would need relocating. */
    script = given;
    boot.allocate_pages = allocate_pages;
    boot.free_pages = free_pages;
    boot.get_memory_map = get_memory_map;
    boot.handle_protocol = handle_protocol;
    boot.locate_device_path = locate_device_path;
    boot.exit_boot_services = exit_boot_services;
    runtime.set_virtual_address_map = set_virtual_address_map;
    output.output_string = output_string;
    initrd_source.load = load_initrd;
    loaded.base = script->image;
    loaded.size = script->image_size;
    loaded.options = script->options;
    loaded.options_size = script->options_size;
    system.boot = &boot;
    system.runtime = &runtime;
    system.output = &output;
    devices_start(script->devices, &system);
    script->result = script->entry(&loaded, &system);
    semihosting(SYS_EXIT, APPLICATION_EXIT);
}

/* In: r2 = the script. */
__attribute__((naked, section(".rig.start"))) void rig_start(void)
{
    __asm__("ldr sp, [r2]; mov r0, r2; b run");
}
