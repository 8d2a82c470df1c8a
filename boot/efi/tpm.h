/* Measured boot. Without a TPM these do nothing; if it fails, they say so and the boot goes on. */
#ifndef BOOT_EFI_TPM_H
#define BOOT_EFI_TPM_H

#include "boot/efi/firmware.h"

/* These extend PCR 9 exactly as Linux's stub does. */
void tpm_measure_options(const struct loaded_image *loaded, const struct firmware *firmware);
void tpm_measure_initrd(struct range initrd, const struct firmware *firmware);

/* Copies the event log, which ends with the boot services, into a table for Linux. */
void tpm_pass_log(const struct firmware *firmware);

#endif
