# The EFI program, one for all codecs. Firmware may be Thumb code, and needs ARMv6 or later.

FLAVOURS += efi
COMPILE_efi = $(COMPILE_arm) -march=armv6
$(eval $(call flavour_rule,efi))

EFI_PROGRAM := $(KITS_FOLDER)/efi.bin
# Thumb code is a third smaller, but on ARMv6 it cannot reach the core's registers.
EFI_THUMB_SOURCES := $(LIB_SOURCES) $(DTC_SRC_FILES) $(addprefix boot/efi/,arena.c display.c \
    files.c firmware.c image.c initrd.c main.c memory_map.c options.c pci.c random.c tpm.c \
    trees.c wishes.c)
EFI_SOURCES := boot/efi/head.S boot/efi/processor.c $(EFI_THUMB_SOURCES) $(CHECKSUM_STUB_SOURCES) \
    $(CACHE_SOURCES) boot/cpu/cpu.c boot/memmove.S boot/string.c
$(call objects,efi,$(EFI_THUMB_SOURCES)): GCC_FLAGS = $(CORE_FLAGS) -mthumb
$(call objects,efi,$(DTC_SRC_FILES)): FILE_FLAGS += $(LIBFDT_FLAGS)

$(EFI_PROGRAM:.bin=.elf): ld/efi.lds $(call objects,efi,$(EFI_SOURCES)) FORCE
	$(call step,LD,$(BARE_LINK) -march=armv6 -mthumb -mno-unaligned-access -T $< $(filter %.o,$^) \
	    -lc_nano -lgcc -o $@)

$(EFI_PROGRAM): %.bin: %.elf FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary -j .text $< $@)
