# Code for both the stub and the packer, and the libraries that it is built on.

# $(call library,VARIABLE,PACKAGE,FILES) declares a library whose tree is $(VARIABLE), by default
# Debian's source package. It sets VARIABLE_FILES to FILES inside that tree.
define library
$1 ?= $(DOWNLOADS)/$2
override $1 := $$(abspath $$($1))
$1_FILES := $$(addprefix $$($1)/,$3)
LIBRARY_TREES += $$($1)
$$($1_FILES): | $$($1)
$(DOWNLOADS)/$2:
	@printf '  %-7s %s\n' FETCH $2
	@packaging/fetch-source.sh $(DOWNLOADS) $2
endef

CHECKSUM_SOURCES := lib/image/checksum.c
CHECKSUM_STUB_SOURCES := lib/image/checksum_rows.S
LIB_SOURCES := $(CHECKSUM_SOURCES) lib/image/format.c lib/image/overlay.c
LIB_SOURCES += $(addprefix lib/plan/,handover.c layout.c plan.c range.c)
LIB_SOURCES += $(addprefix lib/params/,atags.c cmdline.c text.c tree_check.c tree_edit.c \
    tree_read.c uart.c)

# lib/codec/NAME/build.mk lists NAME_SOURCES for both the stub and the packer, NAME_STUB_SOURCES
# for the stub alone, and NAME_HOST_SOURCES for the packer alone.
CODECS := dense gzip lz4 xz
include $(CODECS:%=lib/codec/%/build.mk)
