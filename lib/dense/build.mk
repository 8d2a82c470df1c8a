# The dense decoder is all ours: C for the descriptions, and its loops in both C and assembly.

$(call objects,arm,lib/dense/names.c): FILE_FLAGS += -O2
$(call objects,arm,lib/dense/describe.c): GCC_FLAGS += -fno-inline-functions-called-once \
    -fno-move-loop-invariants -fno-shrink-wrap

# `make dense-stats` builds the tool that tells where the bytes of a stream go.
.PHONY: dense-stats
dense-stats: $(BUILD)/dense-stats
$(BUILD)/dense-stats: $$(call objects,native,host/dense/stats/main.c $$(HOST_SOURCES)) FORCE
	$(call link_host,native)
