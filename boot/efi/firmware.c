#include "boot/efi/firmware.h"

#include <stdarg.h>
#include <string.h>

#include "boot/cpu/arm.h"
#include "lib/params/text.h"

enum { POLLS_PER_SECOND = 50 };

static const struct guid runtime_properties_table = {
    0xeb66918a, 0x7eef, 0x402a, {0x84, 0x2e, 0x93, 0x1d, 0x21, 0xc3, 0x8a, 0xe9}};
static const struct guid reset_control_variables = {
    0xe20939be, 0x32d4, 0x41be, {0xa1, 0x50, 0x89, 0x7f, 0x85, 0xd4, 0x98, 0x29}};
static const struct guid global_variables = {
    0x8be4df61, 0x93ca, 0x11d2, {0xaa, 0x0d, 0x00, 0xe0, 0x98, 0x03, 0x2b, 0x8c}};
static const struct guid shim_variables = {
    0x605dab50, 0xe046, 0x4300, {0xab, 0xb6, 0x3d, 0xd8, 0x10, 0xdd, 0x8b, 0x23}};

static void print_utf16(const struct firmware *firmware, const uint16_t *text)
{
    struct text_output *output = firmware->system->output;

    if (output)
        output->output_string(output, text);
}

static void print(const struct firmware *firmware, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        print_utf16(firmware, (const uint16_t[]){(uint8_t)text[i], 0});
}

static void print_decimal(const struct firmware *firmware, uint32_t number)
{
    char digits[sizeof "4294967295"], *first = digits + sizeof digits;

    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    print(firmware, first, (size_t)(digits + sizeof digits - first));
}

void firmware_say(const struct firmware *firmware, const char *format, ...)
{
    char digits[HEX_DIGITS];
    va_list values;

    print_utf16(firmware, u"\r\npiggy: ");
    va_start(values, format);
    while (*format) {
        if (*format != '%') {
            print(firmware, format++, 1);
        } else if (format[1] == 's') {
            print_utf16(firmware, va_arg(values, const uint16_t *));
            format += strlen("%s");
        } else if (format[1] == 'u') {
            print_decimal(firmware, va_arg(values, uint32_t));
            format += strlen("%u");
        } else {
            text_put_hex(digits, va_arg(values, uint32_t), 'a');
            print(firmware, digits, sizeof digits);
            format += strlen("%08x");
        }
    }
    va_end(values);
    print_utf16(firmware, u"\r\n");
}

void firmware_wait_for_key(const struct firmware *firmware, uint32_t seconds)
{
    struct text_input *input = firmware->system->input;
    uint32_t key;

    for (uint32_t i = 0; i < seconds * POLLS_PER_SECOND; i++) {
        if (input && input->read_key(input, &key) == EFI_SUCCESS)
            return;
        firmware->system->boot->stall(1000000 / POLLS_PER_SECOND);
    }
}

static bool allocate_pages(struct firmware *firmware, uint32_t how, struct range *pages)
{
    uint64_t addr = pages->start;
    uint32_t size = range_size(*pages);
    efi_status status =
        firmware->system->boot->allocate_pages(how, MEMORY_LOADER_DATA, size / PAGE_BYTES, &addr);

    if (status != EFI_SUCCESS)
        return firmware_fail(firmware, "EFI error %08x allocating %08x bytes", status, size);
    *pages = range_at((uint32_t)addr, size);
    range_set_append(&firmware->allocated, *pages);
    return true;
}

void *firmware_allocate(struct firmware *firmware, uint32_t size)
{
    struct range pages = range_rounded(range_at(0, size), PAGE_BYTES);

    return allocate_pages(firmware, ALLOCATE_ANY_PAGES, &pages) ? pointer_to(pages.start) : NULL;
}

bool firmware_claim(struct firmware *firmware, struct range pages)
{
    return allocate_pages(firmware, ALLOCATE_ADDRESS, &pages);
}

void firmware_free_all(struct firmware *firmware)
{
    while (firmware->allocated.count) {
        struct range pages = firmware->allocated.ranges[--firmware->allocated.count];

        firmware->system->boot->free_pages(pages.start, range_size(pages) / PAGE_BYTES);
    }
}

void firmware_free_pool(const struct firmware *firmware, void *memory)
{
    if (memory)
        firmware->system->boot->free_pool(memory);
}

void *firmware_table(const struct firmware *firmware, const struct guid *name)
{
    const struct system_table *system = firmware->system;

    for (uint32_t i = 0; i < system->table_count; i++) {
        if (memcmp(system->tables[i].guid, name, sizeof *name) == 0)
            return system->tables[i].table;
    }
    return NULL;
}

void *firmware_add_table(const struct firmware *firmware, const struct guid *name,
                         uint32_t memory_type, uint32_t size)
{
    const struct boot_services *boot = firmware->system->boot;
    void *table;
    efi_status status = boot->allocate_pool(memory_type, size, &table);

    if (status == EFI_SUCCESS) {
        status = boot->install_table(name, memset(table, 0, size));
        if (status == EFI_SUCCESS)
            return table;
        boot->free_pool(table);
    }
    firmware_say(firmware, "EFI error %08x installing table %08x", status, name->first);
    return NULL;
}

struct handles firmware_handles(const struct firmware *firmware, const struct guid *protocol)
{
    struct handles handles;
    efi_status status = firmware->system->boot->locate_handles(LOCATE_BY_PROTOCOL, protocol, NULL,
                                                               &handles.count, &handles.list);

    return status == EFI_SUCCESS ? handles : (struct handles){0};
}

void *firmware_protocol(const struct firmware *firmware, void *handle, const struct guid *protocol)
{
    void *interface;
    efi_status status = firmware->system->boot->handle_protocol(handle, protocol, &interface);

    return status == EFI_SUCCESS ? interface : NULL;
}

void *firmware_any_protocol(const struct firmware *firmware, const struct guid *protocol)
{
    void *interface;
    efi_status status = firmware->system->boot->locate_protocol(protocol, NULL, &interface);

    return status == EFI_SUCCESS ? interface : NULL;
}

bool firmware_can_move(const struct firmware *firmware)
{
    const struct runtime_properties *properties =
        firmware_table(firmware, &runtime_properties_table);

    return !properties || properties->services & SERVICE_SET_VIRTUAL_ADDRESS_MAP;
}

struct switch_variable {
    efi_status status;
    uint32_t attributes;
    uint8_t is_on;
};

static struct switch_variable read_switch(const struct firmware *firmware, const uint16_t *name,
                                          const struct guid *vendor)
{
    struct switch_variable found = {0};
    uint32_t size = sizeof found.is_on;

    found.status = firmware->system->runtime->get_variable(name, vendor, &found.attributes, &size,
                                                           &found.is_on);
    return found;
}

void firmware_ask_to_wipe_ram(const struct firmware *firmware)
{
    const uint16_t *name = u"MemoryOverwriteRequestControl";
    const uint8_t on = 1;

    /* Firmware that can wipe has made the variable. */
    if (read_switch(firmware, name, &reset_control_variables).status != EFI_NOT_FOUND)
        firmware->system->runtime->set_variable(
            name, &reset_control_variables,
            VARIABLE_NON_VOLATILE | VARIABLE_FOR_BOOT | VARIABLE_FOR_RUNTIME, sizeof on, &on);
}

enum secure_boot firmware_secure_boot(const struct firmware *firmware)
{
    struct switch_variable secure = read_switch(firmware, u"SecureBoot", &global_variables);

    if (secure.status != EFI_SUCCESS && secure.status != EFI_NOT_FOUND)
        return SECURE_BOOT_UNKNOWN;
    if (!secure.is_on || read_switch(firmware, u"SetupMode", &global_variables).is_on)
        return SECURE_BOOT_OFF;
    /* The owner may have told shim not to check. A stored variable could be anyone's work. */
    struct switch_variable waiver = read_switch(firmware, u"MokSBStateRT", &shim_variables);

    return waiver.is_on == 1 && !(waiver.attributes & VARIABLE_NON_VOLATILE) ? SECURE_BOOT_OFF
                                                                             : SECURE_BOOT_ON;
}
