# What runs inside QEMU besides the stub, in $(BUILD)/guest.

GUEST := $(BUILD)/guest

$(GUEST)/loader.bin: $(call objects,arm,qemu/guest/loader.S) FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary $< $@)

# The sample kernel, in three flavours. ARMv4T is the oldest that newlib is built for.
SAMPLE_FLAVOURS := arm thumb2 be8
FLAVOURS += thumb2 be8
COMPILE_thumb2 = $(COMPILE_arm) -march=armv7-a -mthumb
COMPILE_be8 = $(COMPILE_arm) -march=armv6 -mbig-endian -fno-tree-loop-distribute-patterns
$(foreach flavour,thumb2 be8,$(eval $(call flavour_rule,$(flavour))))

NEWLIB := -lc_nano -lnosys -lgcc
SAMPLE_LINK_arm := -march=armv4 -Wl,--fix-v4bx $(NEWLIB)
SAMPLE_LINK_thumb2 := -march=armv4t $(NEWLIB)
SAMPLE_LINK_be8 := -march=armv6 -mbig-endian -mbe8
SAMPLE_SOURCES := $(addprefix qemu/guest/sample/,head.S main.c report.c tree.c atags.c) \
    $(addprefix $(DTC_SRC)/libfdt/,fdt.c fdt_ro.c)
SAMPLES := $(SAMPLE_FLAVOURS:%=$(GUEST)/sample-%.elf)

$(call all_objects,qemu/guest/sample/head.S): FILE_FLAGS += \
    -DBALLAST=\"$(shell $(CROSS_COMPILE)gcc -print-file-name=libm.a)\"
$(GUEST)/sample-be8.elf: $(call objects,be8,qemu/guest/sample/be8_libc.c)
$(SAMPLES): $(GUEST)/sample-%.elf: qemu/guest/sample/sample.lds \
        $$(call objects,$$*,$$(SAMPLE_SOURCES)) FORCE
	$(call step,LD,$(CROSS_COMPILE)gcc -nostdlib -pie -T $< -z notext -z noexecstack \
	    -Xlinker --no-dynamic-linker -Xlinker --no-warn-rwx-segments -Xlinker --gc-sections \
	    $(filter %.o,$^) $(SAMPLE_LINK_$*) -o $@)

$(SAMPLES:.elf=.bin): %.bin: %.elf FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary -R .comment -S $< $@)

# Userspace for real Linux.
$(GUEST)/root/init: $(call objects,arm,qemu/guest/init.c) FORCE
	$(call step,LD,$(CROSS_COMPILE)ld -s -Ttext-segment=0x10000 $< -o $@)

$(GUEST)/initrd.cpio: $(GUEST)/root/init FORCE
	$(call step,CPIO,echo init | cpio --quiet -o -H newc -D $(<D) >$@)

# The real kernels of the tests are Debian 12's on any system: later ones have none for ARMv5.
$(foreach arch,armhf armel,$(eval $(call arm_packages,installer-$(arch),\
    debian-installer-12-netboot-$(arch)/bookworm)))
INSTALLERS := $(GUEST)/installer-armhf $(GUEST)/installer-armel
$(INSTALLERS): $(GUEST)/installer-%: FORCE | $(DOWNLOADS)/installer-%
	$(call step,LINK,ln -sfn $|/usr/lib/debian-installer/images/12/$* $@)

$(eval $(call arm_packages,armmp-lpae,linux-image-armmp-lpae:armhf/bookworm@depends))
$(GUEST)/vmlinuz-armmp-lpae: FORCE | $(DOWNLOADS)/armmp-lpae
	$(call step,COPY,cp $|/boot/vmlinuz-* $@)

# Debian links kexec with Xen's libraries.
$(eval $(call arm_packages,kexec-root,$(addsuffix :armhf/bookworm,busybox-static kexec-tools libc6 \
    libxenmisc4.17 $(patsubst %,libxen%1,call devicemodel evtchn foreignmemory gnttab toolcore \
    toollog))))
$(GUEST)/kexec.cpio: FORCE | $(DOWNLOADS)/kexec-root
	$(call step,CPIO,(cd $| && find bin sbin lib usr -name share -prune -o -name gconv -prune \
	    -o -print | cpio --quiet -o -H newc) >$@)

# Debian has U-Boot for QEMU's virt board only.
U_BOOT_SRC ?= $(DOWNLOADS)/u-boot
$(DOWNLOADS)/u-boot:
	@printf '  %-7s %s\n' FETCH u-boot
	@packaging/fetch-source.sh $(DOWNLOADS) u-boot
$(GUEST)/u-boot-vexpress/u-boot: | $(U_BOOT_SRC)
	@printf '  %-7s %s\n' MAKE $@
	@mkdir -p $(@D)
	@$(MAKE) -s -C $| O=$(abspath $(@D)) CROSS_COMPILE=$(CROSS_COMPILE) \
	    vexpress_ca9x4_defconfig u-boot 2>$@.log || { cat $@.log >&2; exit 1; }

# Linux's own wrapper around the sample kernel, from Debian 12's source on any system.
$(DOWNLOADS)/linux-wrapper-source: | $$(LINUX_TARBALL)
	@printf '  %-7s %s\n' UNPACK $(@F)
	@scratch=$$(mktemp -d -p $(DOWNLOADS)) && \
	    tar -C $$scratch -xf $| --strip-components=1 \
	        --exclude=dts --wildcards '*Kconfig*' --no-wildcards-match-slash \
	        $(patsubst %,'*/%',Makefile Kbuild arch/arm include kernel/bounds.c kernel/time lib \
	        scripts) && { mv -T $$scratch $@ 2>/dev/null || rm -rf $$scratch; }

comma := ,
APPENDING := ARM_APPENDED_DTB
MERGING := $(APPENDING),ARM_ATAG_DTB_COMPAT
EXTENDING := $(MERGING),ARM_ATAG_DTB_COMPAT_CMDLINE_EXTEND
WRAPPERS_arm := plain= appending=$(APPENDING) merging=$(MERGING) extending=$(EXTENDING)
WRAPPERS_thumb2 := $(subst =,=THUMB2_KERNEL$(comma),$(WRAPPERS_arm))
$(GUEST)/linux-wrappers-%/extending: qemu/guest/linux-wrappers.sh $(GUEST)/sample-%.bin FORCE \
        | $(DOWNLOADS)/linux-wrapper-source
	$(call step,WRAP,CROSS_COMPILE=$(CROSS_COMPILE) $< $| $(GUEST)/sample-$*.bin \
	    $$($(CROSS_COMPILE)size -A $(GUEST)/sample-$*.elf | awk '$$1 == ".bss" { print $$2 }') \
	    $(@D) $(WRAPPERS_$*))

TEST_PROGRAMS += $(GUEST)/linux-wrappers-arm/extending
TEST_PROGRAMS += $(INSTALLERS) $(SAMPLES) $(SAMPLES:.elf=.bin) \
    $(addprefix $(GUEST)/,loader.bin initrd.cpio kexec.cpio u-boot-vexpress/u-boot)
