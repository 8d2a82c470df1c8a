HOST_SOURCES += $(addprefix host/pack/,assemble.c choose.c efi.c efi_traits.c inherit.c kits.S \
    link.c overlay.c pack.c parts.c placement.c repack.c rom.c settings.c stub_elf.c trees.c \
    writes.c)
$(call all_objects,host/pack/assemble.c): FILE_FLAGS += -D'PIGGY_VERSION="$(VERSION)"'
