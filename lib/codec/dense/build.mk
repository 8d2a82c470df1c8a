# The dense decoder is all ours: C for the descriptions, and its loops in both C and assembly.

dense_SOURCES := $(addprefix lib/codec/dense/,bind.c decode.c describe.c loops.c names.c)
dense_STUB_SOURCES := $(addprefix lib/codec/dense/,operands.S tokens.S)
dense_HOST_SOURCES := $(addprefix host/codec/dense/,cluster.c describe.c encode.c forms.c \
    landmarks.c matches.c names.c noise.c operands.c parse.c patterns.c pointers.c prices.c \
    regions.c table.c units.c write.c)

$(call objects,arm,lib/codec/dense/names.c): FILE_FLAGS += -O2
$(call objects,arm,lib/codec/dense/describe.c): GCC_FLAGS += -fno-inline-functions-called-once \
    -fno-move-loop-invariants -fno-shrink-wrap

# `make dense-stats` builds the tool that tells where the bytes of a stream go.
.PHONY: dense-stats
dense-stats: $(BUILD)/dense-stats
$(BUILD)/dense-stats: $$(call objects,native,host/codec/dense/stats/main.c $$(HOST_SOURCES)) FORCE
	$(call link_host,native)
