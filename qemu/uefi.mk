# Firmware and a loader for the tests of the EFI entry.

$(BUILD)/guest/efi-firmware.elf: qemu/guest/rig/rig.lds \
        $(call objects,efi,qemu/guest/efi_firmware.c qemu/guest/efi_devices.c boot/string.c \
            boot/memmove.S) FORCE
	$(call step,LD,$(CROSS_COMPILE)ld -T $< -z noexecstack --no-warn-rwx-segments --gc-sections \
	    $(filter %.o,$^) -o $@)

$(BUILD)/guest/efi-firmware.bin: %.bin: %.elf FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary $< $@)

$(eval $(call arm_packages,grub-efi,grub-efi-arm-bin:armhf))
# It runs /grub.cfg of the volume that it came from.
$(BUILD)/guest/grub.efi: FORCE | $(DOWNLOADS)/grub-efi
	$(call step,GRUB,grub-mkimage -O arm-efi -d $|/usr/lib/grub/arm-efi -p / -o $@ \
	    normal linux ext2 fat part_msdos)

TEST_PROGRAMS += $(BUILD)/guest/efi-firmware.bin $(BUILD)/guest/grub.efi

# Debian 13 builds its 32-bit EDK2 without Secure Boot and the TPM.
$(eval $(call arm_packages,edk2,qemu-efi-arm/bookworm))
$(BUILD)/guest/edk2-secure.fd: FORCE | $(DOWNLOADS)/edk2
	$(call step,LINK,ln -sfn $|/usr/share/AAVMF/AAVMF32_CODE.fd $@)
