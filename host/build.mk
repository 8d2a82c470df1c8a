# The packer.

HOST_LIBRARIES := -ldeflate -llzma -llz4 -llzo2 -lzstd -lelf -lfdt -lmd -lm
# All but main, so that tests and tools can link with them.
HOST_SOURCES := $(LIB_SOURCES) host/codec/codec.c \
    $(foreach codec,$(CODECS),$($(codec)_SOURCES) $($(codec)_HOST_SOURCES))
HOST_SOURCES += $(addprefix host/cli/,arguments.c inspect.c pack.c plan.c plan_loader.c \
    plan_map.c report.c unpack.c verify.c)
HOST_SOURCES += $(addprefix host/pack/,assemble.c efi.c elf_write.c overlay.c pack.c \
    settings.c stubs.S wrap.c)
HOST_SOURCES += $(addprefix host/container/,dtb.c elf.c fit.c foreign.c input.c piggy.c \
    probe.c uimage.c zimage.c)
HOST_SOURCES += $(addprefix host/container/stream/,gzip.c lz4.c lzma.c lzo.c stream.c zstd.c)
HOST_SOURCES += $(addprefix host/kernel/,image.c zreladdr.c)
HOST_SOURCES += $(addprefix host/util/,bytes.c failure.c file.c progress.c text.c)

$(call all_objects,host/codec/codec.c host/pack/stubs.S): private FILE_FLAGS += \
    -D'CODEC_LIST=$(patsubst %,CODEC(%),$(CODECS))'
$(call all_objects,host/cli/main.c): FILE_FLAGS += -D'PIGGY_VERSION="$(VERSION)"'
$(call all_objects,host/pack/stubs.S): private FILE_FLAGS += -I$(BUILD)/stubs
$(call all_objects,host/pack/stubs.S): $(STUBS) $(EFI_PROGRAM)

# $(call link_host,FLAVOUR[,MORE_LIBRARIES]) is the recipe of any program for the host.
link_host = $(call step,LD,$(COMPILE_$1) $(LDFLAGS) $(inputs) $(HOST_LIBRARIES) $2 -o $@)

$(BUILD)/piggy: $(call objects,native,host/cli/main.c $(HOST_SOURCES)) FORCE
	$(call link_host,native)

$(BUILD)/sanitized/piggy: $(call objects,sanitized,host/cli/main.c $(HOST_SOURCES)) FORCE
	$(call link_host,sanitized)

include host/chain.mk
