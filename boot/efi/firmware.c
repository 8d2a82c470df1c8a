#include "boot/efi/firmware.h"

#include <stdarg.h>
#include <string.h>

#include "boot/cpu/arm.h"
#include "lib/params/text.h"

static const struct guid tree_table = {
    0xb1b621d5, 0xf19c, 0x41a5, {0x83, 0x0b, 0xd9, 0x15, 0x2c, 0x69, 0xaa, 0xe0}};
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
        } else {
            text_put_hex(digits, va_arg(values, uint32_t), 'a');
            print(firmware, digits, sizeof digits);
            format += strlen("%08x");
        }
    }
    va_end(values);
    print_utf16(firmware, u"\r\n");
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

void *firmware_tree(const struct firmware *firmware)
{
    const struct system_table *system = firmware->system;

    for (uint32_t i = 0; i < system->table_count; i++) {
        if (memcmp(system->tables[i].guid, &tree_table, sizeof tree_table) == 0)
            return system->tables[i].table;
    }
    return NULL;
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
