# Of zlib only inflate.c is built: zlib_adapter.c stands in for inffast.c and inftrees.c.

gzip_SOURCES := $(addprefix lib/codec/gzip/,block.c tables.c zlib_adapter.c)
gzip_STUB_SOURCES := $(addprefix lib/codec/gzip/,batch.S copy.S direct.S)
gzip_HOST_SOURCES := $(addprefix host/codec/gzip/,encode.c huffman.c matches.c parse.c prices.c \
    split.c write.c)

$(eval $(call library,ZLIB_SRC,zlib,inflate.c zutil.c,*.h LICENSE))

gzip_SOURCES += $(ZLIB_SRC_FILES)
# Its names are changed, so that they meet none of the system's zlib, which libelf brings in.
$(call all_objects,lib/codec/gzip/zlib_adapter.c $(ZLIB_SRC_FILES)): FILE_FLAGS += \
    -isystem $(ZLIB_SRC) -DZ_SOLO -DNO_GZIP -DZ_PREFIX -Dz_errmsg=piggy_z_errmsg
$(call objects,arm,lib/codec/gzip/tables.c): FILE_FLAGS += -O2
