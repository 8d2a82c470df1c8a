#include "qemu/guest/efi_devices.h"

#include <stdbool.h>
#include <string.h>

enum { CAPACITY = 8 }; /* of each list */
enum { GIVES_DEFAULT = 1, GIVES_RAW = 2, DEFAULT_BYTE = 0x40, RAW_BYTE = 0xc0, POOL_BYTE = 0xee };
/* The first words of the protocols' GUIDs. */
#define GENERATOR 0x3152bca5U
#define TPM 0x607f766cU
#define GRAPHICS 0x9042a9deU
#define CONSOLE 0xd3b36f2cU
#define ACTIVE_EDID 0xbd8c1056U
#define PCI 0x4cf5b200U

static struct devices {
    uint8_t *pool; /* the next free byte; each block follows a word with its type */
    uint32_t pool_is_full, generator, variables_are_locked;
    uint32_t table_count;
    struct configuration_table tables[CAPACITY];
    struct variable {
        uint16_t name[32];
        uint32_t attributes, size; /* absent without attributes */
        uint8_t data[8];
    } variables[CAPACITY];
    uint32_t log_format, first_event, last_event, tpm_status, measurement_count;
    struct {
        uint32_t addr, size;
        uint8_t event[56];
    } measurements[CAPACITY];
    uint32_t mode_count, framebuffer_low, framebuffer_high;
    struct edid edid;
    struct graphics_mode modes[CAPACITY];
    uint32_t pci_count;
    struct {
        uint32_t bus, is_connected;
        uint16_t config[6];
    } pci[CAPACITY];
} * devices;

static struct system_table *system_table;
static struct random_generator generator;
static struct tpm tpm;
static struct pci_device pci[CAPACITY];
/* The first only forwards, as a console splitter does, and has no framebuffer of its own. */
static struct graphics_output displays[2];
static struct graphics_state states[2];

static efi_status allocate_pool(uint32_t type, uint32_t size, void **memory)
{
    if (devices->pool_is_full)
        return EFI_NOT_FOUND;
    uint32_t *header = (uint32_t *)devices->pool;

    header[1] = type;
    *memory = memset(header + 2, POOL_BYTE, size);
    devices->pool += 8 + ((size + 7) & ~7U);
    return EFI_SUCCESS;
}

static efi_status free_pool(void *memory)
{
    *(uint32_t *)memory = UINT32_MAX; /* so that a later use shows */
    return EFI_SUCCESS;
}

static efi_status install_table(const struct guid *name, void *table)
{
    uint32_t i = 0;

    while (i < devices->table_count && memcmp(devices->tables[i].guid, name, sizeof *name) != 0)
        i++;
    memcpy(devices->tables[i].guid, name, sizeof *name);
    devices->tables[i].table = table;
    system_table->table_count = devices->table_count += i == devices->table_count;
    return EFI_SUCCESS;
}

static struct variable *find_variable(const uint16_t *name)
{
    size_t length = 0;

    while (name[length++])
        continue;
    for (struct variable *each = devices->variables; each < devices->variables + CAPACITY; each++) {
        if (memcmp(each->name, name, length * sizeof *name) == 0)
            return each;
    }
    return NULL;
}

static efi_status get_variable(const uint16_t *name, const struct guid *vendor,
                               uint32_t *attributes, uint32_t *size, void *data)
{
    const struct variable *variable = find_variable(name);

    (void)vendor;
    if (!variable || !variable->attributes)
        return EFI_NOT_FOUND;
    if (*size < variable->size)
        return EFI_BUFFER_TOO_SMALL;
    if (attributes)
        *attributes = variable->attributes;
    memcpy(data, variable->data, *size = variable->size);
    return EFI_SUCCESS;
}

static efi_status set_variable(const uint16_t *name, const struct guid *vendor, uint32_t attributes,
                               uint32_t size, const void *data)
{
    struct variable *variable = find_variable(name);

    (void)vendor;
    if (!variable || devices->variables_are_locked)
        return EFI_UNSUPPORTED;
    variable->attributes = attributes;
    memcpy(variable->data, data, variable->size = size);
    return EFI_SUCCESS;
}

static efi_status generate(struct random_generator *self, const struct guid *algorithm,
                           uint32_t size, void *bytes)
{
    (void)self;
    if (!(devices->generator & (algorithm ? GIVES_RAW : GIVES_DEFAULT)))
        return EFI_UNSUPPORTED;
    memset(bytes, algorithm ? RAW_BYTE : DEFAULT_BYTE, size);
    return EFI_SUCCESS;
}

static efi_status get_log(struct tpm *self, uint32_t format, uint64_t *first_addr,
                          uint64_t *last_addr, uint8_t *is_truncated)
{
    (void)self;
    if (format != devices->log_format)
        return EFI_INVALID_PARAMETER;
    *first_addr = devices->first_event;
    *last_addr = devices->last_event;
    *is_truncated = false;
    return EFI_SUCCESS;
}

static efi_status measure(struct tpm *self, uint64_t flags, uint64_t addr, uint64_t size,
                          const struct tagged_event *event)
{
    uint32_t i = devices->measurement_count++;

    (void)self;
    devices->measurements[i].addr = (uint32_t)addr;
    devices->measurements[i].size = (uint32_t)size;
    memcpy(devices->measurements[i].event, event, event->size);
    return flags ? EFI_INVALID_PARAMETER : devices->tpm_status;
}

static efi_status query_mode(struct graphics_output *self, uint32_t number, uint32_t *size,
                             struct graphics_mode **mode)
{
    efi_status status = allocate_pool(MEMORY_BOOT_SERVICES_DATA, sizeof **mode, (void **)mode);

    (void)self;
    *size = sizeof **mode;
    if (status == EFI_SUCCESS)
        **mode = devices->modes[number];
    return status;
}

static efi_status set_mode(struct graphics_output *self, uint32_t number)
{
    struct graphics_state *state = &states[self - displays];

    state->mode_number = number;
    state->mode = &devices->modes[number];
    return EFI_SUCCESS;
}

static efi_status read_config(struct pci_device *self, uint32_t width, uint32_t offset,
                              uint32_t count, void *values)
{
    memcpy(values, &devices->pci[self - pci].config[offset / 2], count << width);
    return EFI_SUCCESS;
}

static efi_status write_config(struct pci_device *self, uint32_t width, uint32_t offset,
                               uint32_t count, void *values)
{
    memcpy(&devices->pci[self - pci].config[offset / 2], values, count << width);
    return EFI_SUCCESS;
}

static efi_status get_location(struct pci_device *self, uint32_t *segment, uint32_t *bus,
                               uint32_t *device, uint32_t *function)
{
    *segment = *device = *function = 0;
    *bus = devices->pci[self - pci].bus;
    return EFI_SUCCESS;
}

static efi_status disconnect_controller(void *handle, void *driver, void *child)
{
    devices->pci[(struct pci_device *)handle - pci].is_connected = driver || child;
    return EFI_SUCCESS;
}

static efi_status stall(uint32_t microseconds)
{
    (void)microseconds;
    return EFI_SUCCESS;
}

static efi_status locate_handles(uint32_t how, const struct guid *protocol, void *key,
                                 uint32_t *count, void ***handles)
{
    bool is_pci = protocol->first == PCI;

    (void)key;
    *count = is_pci ? devices->pci_count : 2U * (devices->mode_count != 0);
    if (how != LOCATE_BY_PROTOCOL || !*count ||
        allocate_pool(MEMORY_BOOT_SERVICES_DATA, *count * sizeof(void *), (void **)handles))
        return EFI_NOT_FOUND;
    for (uint32_t i = 0; i < *count; i++)
        (*handles)[i] = is_pci ? (void *)&pci[i] : (void *)&displays[i];
    return EFI_SUCCESS;
}

static efi_status locate_protocol(const struct guid *protocol, void *registration, void *interface)
{
    (void)registration;
    if (protocol->first == GENERATOR && devices->generator)
        *(void **)interface = &generator;
    else if (protocol->first == TPM && devices->log_format)
        *(void **)interface = &tpm;
    else
        return EFI_NOT_FOUND;
    return EFI_SUCCESS;
}

efi_status devices_protocol(void *handle, const struct guid *protocol, void **interface)
{
    if (handle != &displays[0] && handle != &displays[1])
        return EFI_NOT_FOUND;
    if (protocol->first == GRAPHICS)
        *interface = handle;
    else if (protocol->first == CONSOLE && handle == &displays[1])
        *interface = NULL;
    else if (protocol->first == ACTIVE_EDID)
        *interface = &devices->edid;
    else
        return EFI_UNSUPPORTED;
    return EFI_SUCCESS;
}

static void start_protocols(void)
{
    generator.generate = generate;
    tpm.get_log = get_log;
    tpm.measure = measure;
    for (int i = 0; i < CAPACITY; i++) {
        pci[i].read_config = read_config;
        pci[i].write_config = write_config;
        pci[i].get_location = get_location;
    }
    for (int i = 0; i < 2; i++) {
        displays[i].query_mode = query_mode;
        displays[i].set_mode = set_mode;
        displays[i].state = &states[i];
        states[i].mode_count = devices->mode_count;
        states[i].mode = devices->modes;
    }
    states[1].framebuffer_addr =
        (uint64_t)devices->framebuffer_high << 32 | devices->framebuffer_low;
}

void devices_start(struct devices *given, struct system_table *system)
{
    devices = given;
    system_table = system;
    system->tables = devices->tables;
    system->table_count = devices->table_count;
    system->boot->allocate_pool = allocate_pool;
    system->boot->free_pool = free_pool;
    system->boot->install_table = install_table;
    system->boot->stall = stall;
    system->boot->disconnect_controller = disconnect_controller;
    system->boot->locate_handles = locate_handles;
    system->boot->locate_protocol = locate_protocol;
    system->runtime->get_variable = get_variable;
    system->runtime->set_variable = set_variable;
    start_protocols();
}
