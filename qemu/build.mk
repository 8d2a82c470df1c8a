# QEMU's plugins and `make demo`.

CHECKER_SOURCES := qemu/plugins/guest.c $(addprefix qemu/checker/,cache.c checker.c cores.c \
    instruction.c plugin.c system.c tables.c)
METER_SOURCES := qemu/plugins/guest.c $(addprefix qemu/meter/,decode.c memory.c pipeline.c \
    plugin.c predictor.c)
METER_CORES := arm926 cortex-a7 cortex-a9
METERS := $(METER_CORES:%=$(BUILD)/plugins/meter-%.so)
PLUGINS := $(BUILD)/plugins/checker.so $(METERS)

QEMU_MAJOR = $(shell qemu-system-arm --version | sed -n '1s/.*version \([0-9]*\).*/\1/p')
PLUGIN_FLAGS := -fPIC -flto -O3
$(call objects,native,$(sort $(CHECKER_SOURCES) $(METER_SOURCES)) \
    $(METER_CORES:%=qemu/meter/cores/%.c)): FILE_FLAGS += $(PLUGIN_FLAGS) -DQEMU_MAJOR=$(QEMU_MAJOR)
link_plugin = $(call step,LD,$(CC) -shared $(CFLAGS) $(PLUGIN_FLAGS) $(LDFLAGS) $(inputs) $1 -o $@)

$(BUILD)/plugins/checker.so: $(call objects,native,$(CHECKER_SOURCES)) FORCE
	$(call link_plugin)
$(METERS): $(BUILD)/plugins/meter-%.so: $(call objects,native,$(METER_SOURCES)) \
        $(BUILD)/native/qemu/meter/cores/%.c.o FORCE
	$(call link_plugin,-lcapstone)
TEST_PROGRAMS += $(PLUGINS)

.PHONY: demo demo-programs
demo-programs: $(BUILD)/piggy $(BUILD)/guest/initrd.cpio $(BUILD)/guest/installer-armhf
	@:

demo:
	$(call packages,install,build demo)
	@$(MAKE) $(SUBMAKE_FLAGS) demo-programs
	@BUILD=$(BUILD) $(PYTHON) -m qemu.demo
