# The lz4 decoder is all ours.

lz4_SOURCES := $(addprefix lib/codec/lz4/,lz4.c sequences.c)
lz4_STUB_SOURCES := $(addprefix lib/codec/lz4/,arm.S neon.S scout.S)
lz4_HOST_SOURCES := $(addprefix host/codec/lz4/,encode.c matches.c parse.c)
