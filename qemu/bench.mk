# `make bench` sets piggy beside Linux's own wrapper; `make bench-docs` also updates docs/.

# More kernels, as CORE=FILE; docs/benchmark.md names the cores.
BENCH_KERNELS ?=
LINUX_TARBALL ?= /usr/src/linux-source-6.1.tar.xz

$(BUILD)/bench/copy.bin: $(call objects,arm,qemu/bench/copy.S) FORCE
	$(call step,OBJCOPY,$(CROSS_COMPILE)objcopy -O binary $< $@)

.PHONY: bench bench-docs bench-packages
bench-packages:
	$(call packages,install,build demo bench)
bench bench-docs: bench-packages
	@$(MAKE) $(SUBMAKE_FLAGS) $(BUILD)/piggy
	@BUILD=$(BUILD) CROSS_COMPILE=$(CROSS_COMPILE) $(PYTHON) -m qemu.bench \
	    --codecs $(CODECS) --kernels $(BENCH_KERNELS) --cache $(DOWNLOADS)/linux-wrappers \
	    --linux $(LINUX_TARBALL) $(if $(filter bench-docs,$@),--update docs)
