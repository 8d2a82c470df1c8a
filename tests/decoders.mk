# What tests/decoders/trials.py runs: each decoder on the host, and on bare metal.

$(BUILD)/codec-tool: $(call objects,sanitized,$(wildcard tests/decoders/*.c) $(HOST_SOURCES)) FORCE
	$(call link_host,sanitized)

RIGS := $(patsubst %,$(BUILD)/guest/rig-%.elf,$(CODECS) rogue)
RIG_SOURCES := qemu/guest/rig/start.S qemu/guest/rig/main.c tests/decoders/trial.c \
    boot/memmove.S boot/cpu/neon.S boot/string.c $(CHECKSUM_SOURCES) $(CHECKSUM_STUB_SOURCES)
rogue_SOURCES := qemu/guest/rig/rogue.c

$(RIGS): $(BUILD)/guest/rig-%.elf: qemu/guest/rig/rig.lds FORCE \
        $$(call objects,arm,$$(RIG_SOURCES) $$($$*_SOURCES) $$($$*_STUB_SOURCES))
	$(call step,LD,$(CROSS_COMPILE)gcc -march=armv4 -Os $(CORE_FLAGS) -nostdlib -T $< -z noexecstack \
	    -Xlinker --gc-sections -Xlinker --fix-v4bx -Xlinker --no-warn-rwx-segments \
	    -Xlinker --defsym=codec_decode=$*_decode $(filter %.o,$^) -lc_nano -lgcc -o $@)

$(RIGS:.elf=.bin): %.bin: %.elf FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary $< $@)

TEST_PROGRAMS += $(BUILD)/codec-tool $(RIGS:.elf=.bin)
