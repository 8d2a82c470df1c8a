# The dense decoder is all ours: C for the descriptions, and its loops in both C and assembly.

dense_SOURCES := $(addprefix lib/codec/dense/,decode.c describe.c input.c names.c queues.c tables.c)
dense_STUB_SOURCES := $(addprefix lib/codec/dense/,bind.c bytes.S items.S operands.S tokens.S)
dense_HOST_SOURCES := $(addprefix lib/codec/dense/,items.c tokens.c)
dense_HOST_SOURCES += $(addprefix host/codec/dense/,batches.c cluster.c describe.c emit.c encode.c \
    forms.c landmarks.c matches.c names.c noise.c operands.c parse.c patterns.c pointers.c \
    prices.c regions.c sizes.c table.c units.c write.c)
dense_HOST_SOURCES += $(addprefix host/codec/dense_v1/,blocks.c parts.c)

$(call objects,arm,lib/codec/dense/names.c): FILE_FLAGS += -O2
# A fused multiply and add would round otherwise, and so give other bytes, on some hosts.
$(call all_objects,$(addprefix host/codec/dense/,cluster.c regions.c table.c)): \
    FILE_FLAGS += -ffp-contract=off
