# The stub, as one kit for each codec: see ld/stub.lds. The packer carries the kits inside it.

$(eval $(call library,DTC_SRC,device-tree-compiler,$(addprefix libfdt/,fdt.c fdt_ro.c fdt_rw.c \
    fdt_wip.c),libfdt/*.h BSD-2-Clause README.license))
COMPILE_arm += -isystem $(DTC_SRC)/libfdt

# libfdt only edits. After tree_scan it need only allow for blocks that are out of order, and for
# properties whose names lie outside the strings.
LIBFDT_FLAGS := -DFDT_ASSUME_MASK=0x2d -include boot/libfdt_words.h
$(call objects,arm,$(DTC_SRC_FILES)): FILE_FLAGS += $(LIBFDT_FLAGS)

include boot/cpu/build.mk
STUB_SOURCES := $(LIB_SOURCES) $(CHECKSUM_STUB_SOURCES) $(DTC_SRC_FILES) $(CPU_SOURCES)
STUB_SOURCES += $(addprefix boot/,console.c head.S loader.c memmove.S misc.c report.c string.c \
    work_area.c)
STUB_SOURCES += boot/rom.c boot/rom_place.S
STUB_SOURCES += $(addprefix boot/,cpu/clock.c cpu/psci.S registers.c reset.c trace.c watchdog.c)
# Optimising the core as a whole saves a tenth of its bytes.
CORE_FLAGS := -flto -fbuiltin -ffunction-sections -fdata-sections -fno-move-loop-invariants -fno-shrink-wrap
$(call objects,arm,$(filter-out %.S boot/string.c,$(STUB_SOURCES))): GCC_FLAGS = $(CORE_FLAGS)

KITS_FOLDER := $(BUILD)/kits
KITS := $(CODECS:%=$(KITS_FOLDER)/%.elf)
BARE_LINK = $(CROSS_COMPILE)gcc -marm -Os -g $(PATH_MAPS) $(CORE_FLAGS) -nostdlib -pie \
    -Wl,--gc-sections,--no-dynamic-linker,--build-id=none,-z,noexecstack
KIT_LINK = $(BARE_LINK) -march=armv4 -Wl,--fix-v4bx,--unique,--emit-relocs -T ld/stub.lds

$(KITS): $(BUILD)/kits/%.elf: ld/stub.lds FORCE \
        $$(call objects,arm,$$(STUB_SOURCES) $$($$*_SOURCES) $$($$*_STUB_SOURCES))
	$(call step,LD,$(KIT_LINK) -Xlinker --defsym=codec_decode=$*_decode $(filter %.o,$^) \
	    -lc_nano -lgcc -o $@)
