# `make fit` rewrites host/estimate/models.inc, from which `piggy compare` estimates boot times.

# Any of CODECS, and "linux" for Linux's own decoders.
FIT_CODECS ?= $(CODECS) linux

$(BUILD)/fit/terms: $(call objects,native,qemu/fit/terms.c $(HOST_SOURCES)) FORCE
	$(call link_host,native)

.PHONY: fit
fit:
	$(call packages,install,build demo bench)
	@$(MAKE) $(SUBMAKE_FLAGS) -s bench-programs $(BUILD)/fit/terms $(LINUX_TARBALL)
	@$(BENCH_PYTHON) -m qemu.fit $(FIT_CODECS) --cache $(DOWNLOADS)/linux-wrappers \
	    --linux $(LINUX_TARBALL)
