# `make bench` sets piggy beside Linux's own wrapper; `make bench-docs` also updates the manual.
# `make ceilings` shows what tests/test_ceilings.py guards; `make update-ceilings` resets it.

# More kernels, as CORE=FILE; docs/benchmark.md names the cores.
BENCH_KERNELS ?=
CEILING_CODECS ?= $(CODECS)

# Debian 12's source on every release, so that the rival is always the same.
DEBIAN_TARBALL := usr/src/linux-source-6.1.tar.xz
LINUX_TARBALL ?= $(or $(wildcard /$(DEBIAN_TARBALL)),$(DOWNLOADS)/linux-source/$(DEBIAN_TARBALL))
$(DOWNLOADS)/linux-source/$(DEBIAN_TARBALL):
	@printf '  %-7s %s\n' FETCH linux-source-6.1
	@packaging/fetch-binaries.sh $(DOWNLOADS) $(DOWNLOADS)/linux-source linux-source-6.1/bookworm

$(BUILD)/bench/copy.bin: $(call objects,arm,qemu/bench/copy.S) FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary $< $@)

BENCH_PROGRAMS = $(BUILD)/piggy $(METERS) $(BUILD)/bench/copy.bin
BENCH_PYTHON = BUILD=$(BUILD) CROSS_COMPILE=$(CROSS_COMPILE) UP_TO_DATE='$(BENCH_PROGRAMS)' $(PYTHON)

.PHONY: bench bench-docs bench-programs ceilings update-ceilings
bench-programs: $$(BENCH_PROGRAMS)
	@:

bench bench-docs:
	$(call packages,install,build demo bench)
	@$(MAKE) $(SUBMAKE_FLAGS) -s bench-programs $(LINUX_TARBALL)
	@$(BENCH_PYTHON) -m qemu.bench --codecs $(CODECS) --kernels $(BENCH_KERNELS) \
	    --cache $(DOWNLOADS)/linux-wrappers --linux $(LINUX_TARBALL) \
	    $(if $(filter bench-docs,$@),--update)

ceilings update-ceilings:
	$(call packages,install,build demo test)
	@$(MAKE) $(SUBMAKE_FLAGS) bench-programs
	@$(BENCH_PYTHON) -m qemu.bench.ceilings $(CEILING_CODECS) \
	    $(if $(filter update-ceilings,$@),--update)
