# The packer.

HOST_LIBRARIES := -ldeflate -llzma -llz4 -llzo2 -lzstd -lelf -lfdt -lmd -lm
# All but main, so that tests and tools can link with them.
HOST_SOURCES := $(LIB_SOURCES) host/codec/codec.c \
    $(foreach codec,$(CODECS),$($(codec)_SOURCES) $($(codec)_HOST_SOURCES))
HOST_SOURCES += $(addprefix host/cli/,arguments.c compare.c inspect.c inspect_settings.c pack.c \
    pack_options.c plan.c plan_loader.c plan_map.c report.c settings_options.c unpack.c verify.c)
HOST_SOURCES += $(addprefix host/container/,android.c bare_image.c compressed.c container.c dtb.c \
    elf.c foreign.c input.c layer.c mediatek.c piggy.c place.c prefix.c raspberry.c uimage.c zimage.c)
HOST_SOURCES += $(addprefix host/container/fit/,hash.c open.c properties.c rebuild.c)
HOST_SOURCES += $(addprefix host/container/stream/,gzip.c lz4.c lzma.c lzo.c stream.c zstd.c)
HOST_SOURCES += $(addprefix host/util/,arena.c bytes.c failure.c file.c output.c progress.c \
    text.c warnings.c)
HOST_SOURCES += host/pack/losses.c
include host/estimate/build.mk host/kernel/build.mk host/pack/build.mk

EMBEDDED_FOLDER := $(or $(PREBUILT_KITS),$(KITS_FOLDER))
$(call all_objects,host/codec/codec.c host/pack/kits.S): private FILE_FLAGS += \
    -D'CODEC_LIST=$(patsubst %,CODEC(%),$(CODECS))'
$(call all_objects,host/cli/main.c): FILE_FLAGS += -D'PIGGY_VERSION="$(VERSION)"'
$(call all_objects,host/pack/kits.S): private FILE_FLAGS += -I$(EMBEDDED_FOLDER)
$(call all_objects,host/pack/kits.S): $(addprefix $(EMBEDDED_FOLDER)/,$(notdir $(KITS) $(EFI_PROGRAM)))

# $(call link_host,FLAVOUR[,MORE_LIBRARIES]) is the recipe of any program for the host.
link_host = $(call step,LD,$(COMPILE_$1) $(LDFLAGS) $(inputs) $(HOST_LIBRARIES) $2 -o $@)

$(BUILD)/piggy: $(call objects,native,host/cli/main.c $(HOST_SOURCES)) FORCE
	$(call link_host,native)

$(BUILD)/sanitized/piggy: $(call objects,sanitized,host/cli/main.c $(HOST_SOURCES)) FORCE
	$(call link_host,sanitized)

# The stub that an image without options has, for gdb and profilers. Making it proves the kit.
STUBS := $(CODECS:%=$(BUILD)/stubs/%.elf)
$(STUBS): $(BUILD)/stubs/%.elf: $(BUILD)/piggy FORCE
	$(call step,PACK,printf none | $< pack - -o $@ --codec $* --format elf --text-offset 0x8000 \
	    --bss-size 0)
all: $(if $(PREBUILT_KITS),,$(STUBS))

include host/chain.mk
