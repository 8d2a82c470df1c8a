# The packer.

HOST_LIBRARIES := -ldeflate -llzma -llz4 -llzo2 -lzstd -lelf -lfdt -lmd -lm
# All but main, so that tests and tools can link with them.
HOST_SOURCES := $(filter-out host/main.c,$(wildcard host/*.c host/*/*.c)) host/stubs.S \
    $(LIB_SOURCES) $(foreach codec,$(CODECS),$($(codec)_SOURCES))

$(call all_objects,host/codec.c host/stubs.S): private FILE_FLAGS += \
    -D'CODEC_LIST=$(patsubst %,CODEC(%),$(CODECS))'
$(call all_objects,host/main.c): FILE_FLAGS += -D'PIGGY_VERSION="$(VERSION)"'
$(call all_objects,host/stubs.S): private FILE_FLAGS += -I$(BUILD)/stubs
$(call all_objects,host/stubs.S): $(STUBS) $(EFI_PROGRAM)

# $(call link_host,FLAVOUR[,MORE_LIBRARIES]) is the recipe of any program for the host.
link_host = $(call step,LD,$(COMPILE_$1) $(LDFLAGS) $(inputs) $(HOST_LIBRARIES) $2 -o $@)

$(BUILD)/piggy: $(call objects,native,host/main.c $(HOST_SOURCES)) FORCE
	$(call link_host,native)

$(BUILD)/sanitized/piggy: $(call objects,sanitized,host/main.c $(HOST_SOURCES)) FORCE
	$(call link_host,sanitized)

include host/chain.mk
