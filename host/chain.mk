# The classic chain from vmlinux to uImage, one file a step: see docs/chain.md.

CODEC ?= gzip
CHAIN ?= $(BUILD)
PIGGY := $(BUILD)/piggy
PIGGY_DATA := $(CHAIN)/piggy.$(CODEC)
PACK = $(PIGGY) pack --codec $(CODEC)

.PHONY: Image zImage uImage
Image zImage uImage: %: $(CHAIN)/%

$(CHAIN)/Image: $(KERNEL) $(PIGGY) FORCE
	$(if $(KERNEL),,$(error name the kernel, as in make KERNEL=path/to/vmlinux zImage))
	$(call step,UNPACK,$(PIGGY) unpack $(KERNEL) -o $@)

$(PIGGY_DATA): $(CHAIN)/Image $(PIGGY) FORCE
	$(call step,PACK,$(PACK) $< --format stream -o $@)

$(CHAIN)/compressed/vmlinux: $(PIGGY_DATA) $(KERNEL) $(PIGGY) $(DTB) FORCE
	$(call step,PACK,$(PACK) $(KERNEL) --stream $< --format elf $(addprefix --dtb ,$(DTB)) \
	    $(PACKFLAGS) -o $@)

$(CHAIN)/zImage: $(CHAIN)/compressed/vmlinux FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary $< $@)

$(CHAIN)/uImage: $(CHAIN)/zImage $(PIGGY_DATA) $(PIGGY) FORCE
	$(call step,UIMAGE,$(addprefix SOURCE_DATE_EPOCH=,$(SOURCE_DATE_EPOCH)) $(PACK) $< \
	    --stream $(PIGGY_DATA) --format uimage $(addprefix --load ,$(LOADADDR)) $(UIMAGEFLAGS) -o $@)
