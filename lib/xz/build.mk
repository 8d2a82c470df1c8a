# The LZMA SDK decodes. In the stub, assembly stands in for its inner loop and its branch filters.

$(eval $(call library,LZMA_SDK_SRC,7zip,C/LzmaDec.c C/Lzma2Dec.c C/Bra.c))
xz_SOURCES += $(LZMA_SDK_SRC_FILES)

$(call all_objects,lib/xz/decode.c): FILE_FLAGS += -isystem $(LZMA_SDK_SRC)/C
$(call objects,arm,$(LZMA_SDK_SRC_FILES)): FILE_FLAGS += -DZ7_LZMA_DEC_OPT
