#include "boot/efi/pci.h"

#include "boot/efi/protocols.h"

enum { CONFIG_COMMAND = 0x04, CONFIG_CLASS = 0x0a };
enum { COMMAND_BUS_MASTER = 1 << 2, CLASS_VGA = 0x0300, CLASS_PCI_BRIDGE = 0x0604 };

static const struct guid pci_protocol = {
    0x4cf5b200, 0x68b8, 0x4ca5, {0x9e, 0xec, 0xb2, 0x3e, 0x3f, 0x50, 0x02, 0x9a}};

/* 0 if it cannot be read. */
static uint16_t read_config(struct pci_device *device, uint32_t offset)
{
    uint16_t value;

    return device->read_config(device, PCI_16_BITS, offset, 1, &value) == EFI_SUCCESS ? value : 0;
}

static bool is_behind_bridge(struct pci_device *device)
{
    uint32_t segment, bus, number, function;

    return device->get_location(device, &segment, &bus, &number, &function) == EFI_SUCCESS && bus;
}

static void close_bridge(struct pci_device *bridge, const struct firmware *firmware)
{
    uint16_t command = read_config(bridge, CONFIG_COMMAND);

    if (!(command & COMMAND_BUS_MASTER))
        return;
    command ^= COMMAND_BUS_MASTER;

    efi_status status = bridge->write_config(bridge, PCI_16_BITS, CONFIG_COMMAND, 1, &command);

    if (status != EFI_SUCCESS)
        firmware_say(firmware, "EFI error %08x stopping a PCI bridge's DMA", status);
}

void pci_stop_dma(const struct firmware *firmware)
{
    struct handles handles = firmware_handles(firmware, &pci_protocol);

    /* The firmware's drivers may need DMA to stop. A display's must stay, for its framebuffer. */
    for (uint32_t i = 0; i < handles.count; i++) {
        struct pci_device *device = firmware_protocol(firmware, handles.list[i], &pci_protocol);

        if (device && is_behind_bridge(device) && read_config(device, CONFIG_CLASS) != CLASS_VGA)
            firmware->system->boot->disconnect_controller(handles.list[i], NULL, NULL);
    }
    for (uint32_t i = 0; i < handles.count; i++) {
        struct pci_device *device = firmware_protocol(firmware, handles.list[i], &pci_protocol);

        if (device && read_config(device, CONFIG_CLASS) == CLASS_PCI_BRIDGE)
            close_bridge(device, firmware);
    }
    firmware_free_pool(firmware, handles.list);
}
