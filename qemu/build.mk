# QEMU's plugins and `make demo`.

PLUGINS := $(BUILD)/plugins/checker.so $(BUILD)/plugins/meter.so
checker_PLUGIN_SOURCES := $(addprefix qemu/checker/,cache.c checker.c cores.c guest.c \
    instruction.c plugin.c system.c tables.c)
meter_PLUGIN_SOURCES := qemu/plugins/meter.c

QEMU_MAJOR = $(shell qemu-system-arm --version | sed -n '1s/.*version \([0-9]*\).*/\1/p')
$(call objects,native,$(checker_PLUGIN_SOURCES) $(meter_PLUGIN_SOURCES)): FILE_FLAGS += -fPIC \
    -flto -DQEMU_MAJOR=$(QEMU_MAJOR)
$(PLUGINS): $(BUILD)/plugins/%.so: $$(call objects,native,$$($$*_PLUGIN_SOURCES)) FORCE
	$(call step,LD,$(CC) -shared -flto $(CFLAGS) $(LDFLAGS) $(inputs) -o $@)
TEST_PROGRAMS += $(PLUGINS)

.PHONY: demo demo-programs
demo-programs: $(BUILD)/piggy $(BUILD)/guest/initrd.cpio $(BUILD)/guest/installer-armhf
	@:

demo:
	$(call packages,install,build demo)
	@$(MAKE) $(SUBMAKE_FLAGS) demo-programs
	@BUILD=$(BUILD) $(PYTHON) -m qemu.demo
