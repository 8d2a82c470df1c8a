/* `efi=disable_early_pci_dma`. */
#ifndef BOOT_EFI_PCI_H
#define BOOT_EFI_PCI_H

#include "boot/efi/firmware.h"

/* Keeps devices behind PCI bridges from writing to RAM until Linux has set up an IOMMU. */
void pci_stop_dma(const struct firmware *firmware);

#endif
