# What runs inside QEMU besides the stub.

# A plugin is qemu/plugins/NAME.c, or the C files in qemu/plugins/NAME/.
PLUGINS := $(sort $(patsubst qemu/plugins/%,$(BUILD)/plugins/%.so,\
    $(basename $(wildcard qemu/plugins/*.c)) $(patsubst %/,%,$(dir $(wildcard qemu/plugins/*/*.c)))))
plugin_sources = $(wildcard qemu/plugins/$1.c qemu/plugins/$1/*.c)
$(call objects,native,qemu/plugins/%): FILE_FLAGS += -fPIC
$(PLUGINS): $(BUILD)/plugins/%.so: $$(call objects,native,$$(call plugin_sources,$$*)) FORCE
	$(call step,LD,$(CC) -shared $(LDFLAGS) $(inputs) -o $@)

$(BUILD)/guest/loader.bin: $(call objects,arm,qemu/guest/loader.S) FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary $< $@)

TEST_PROGRAMS += $(PLUGINS) $(BUILD)/guest/loader.bin
