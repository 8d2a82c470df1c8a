# The LZMA SDK decodes. In the stub, assembly stands in for its inner loop and its branch filters.

xz_SOURCES := lib/codec/xz/decode.c
xz_STUB_SOURCES := $(addprefix lib/codec/xz/,branches.S symbols.S)
xz_HOST_SOURCES := host/codec/xz/encode.c

$(eval $(call library,LZMA_SDK_SRC,7zip,C/LzmaDec.c C/Lzma2Dec.c C/Bra.c,$(addprefix C/,\
    7zTypes.h Bra.h Compiler.h CpuArch.h Lzma2Dec.h LzmaDec.h Precomp.h RotateDefs.h)))
xz_SOURCES += $(LZMA_SDK_SRC_FILES)

$(call all_objects,lib/codec/xz/decode.c): FILE_FLAGS += -isystem $(LZMA_SDK_SRC)/C
$(call objects,arm,$(LZMA_SDK_SRC_FILES)): FILE_FLAGS += -DZ7_LZMA_DEC_OPT
