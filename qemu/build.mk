# QEMU's plugins and `make demo`.

# A plugin is qemu/plugins/NAME.c, or the C files in qemu/plugins/NAME/.
PLUGINS := $(sort $(patsubst qemu/plugins/%,$(BUILD)/plugins/%.so,\
    $(basename $(wildcard qemu/plugins/*.c)) $(patsubst %/,%,$(dir $(wildcard qemu/plugins/*/*.c)))))
plugin_sources = $(wildcard qemu/plugins/$1.c qemu/plugins/$1/*.c)
$(call objects,native,qemu/plugins/%): FILE_FLAGS += -fPIC
$(PLUGINS): $(BUILD)/plugins/%.so: $$(call objects,native,$$(call plugin_sources,$$*)) FORCE
	$(call step,LD,$(CC) -shared $(LDFLAGS) $(inputs) -o $@)
TEST_PROGRAMS += $(PLUGINS)

.PHONY: demo demo-programs
demo-programs: $(BUILD)/piggy $(BUILD)/guest/initrd.cpio
	@:

demo:
	$(call packages,install,build demo)
	@$(MAKE) $(SUBMAKE_FLAGS) demo-programs
	@BUILD=$(BUILD) $(PYTHON) -m qemu.demo
