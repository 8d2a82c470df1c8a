# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS; `make fuzz-NAME` runs one. Each keeps
# its corpus in $(FUZZ)/corpus/NAME, and leaves a finding in $(FUZZ)/NAME-*.

FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 600
# These differ in their seeds, and share the program tests/fuzz/input.c.
FUZZ_FILE_TARGETS := elf image stream zimage piggy uimage fit android envelopes
FUZZ_TARGETS := $(FUZZ_FILE_TARGETS) params codecs
FUZZERS := $(patsubst tests/fuzz/%.c,$(FUZZ)/%,$(wildcard tests/fuzz/*.c))

.PHONY: fuzz fuzz-seeds $(FUZZ_TARGETS:%=fuzz-%)
fuzz:
	$(call packages,install,build test fuzz)
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going $(FUZZ_TARGETS:%=fuzz-%)

$(FUZZERS): $(FUZZ)/%: $(call objects,fuzzed,tests/fuzz/%.c $(HOST_SOURCES)) FORCE
	$(call link_host,fuzzed,-fsanitize=fuzzer)

fuzz-seeds: $(BUILD)/piggy
	@BUILD=$(BUILD) UP_TO_DATE=$< $(PYTHON) -m tests.fuzz.seeds $(FUZZ)/corpus

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: $$(FUZZ)/$$(if $$(filter $$*,$$(FUZZ_FILE_TARGETS)),input,$$*) \
        fuzz-seeds
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=60 -artifact_prefix=$(FUZZ)/$*- \
	    $(FUZZ)/corpus/$* 2>$(FUZZ)/$*.log || { tail -n 60 $(FUZZ)/$*.log; exit 1; }
	@printf '  %-7s %s: %s\n' FUZZ $* "$$(tail -n 1 $(FUZZ)/$*.log)"
