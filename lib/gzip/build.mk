$(eval $(call library,ZLIB_SRC,zlib,inflate.c inftrees.c inffast.c adler32.c zutil.c))

gzip_SOURCES += $(ZLIB_SRC_FILES)
$(call all_objects,$(gzip_SOURCES)): FILE_FLAGS += -isystem $(ZLIB_SRC) -DZ_SOLO -DNO_GZIP -DZ_PREFIX
