# Code for both the stub and the packer, and the libraries that it is built on.

# $(call library,VARIABLE,PACKAGE,FILES,MORE) declares a library whose tree is $(VARIABLE): by
# default the release archive's copy, or else Debian's source package. It sets VARIABLE_FILES to
# FILES inside that tree. The archive takes FILES, and the headers and notices that MORE matches.
define library
$1 ?= $(or $(wildcard libraries/$2),$(DOWNLOADS)/$2)
override $1 := $$(abspath $$($1))
$1_FILES := $$(addprefix $$($1)/,$3)
LIBRARY_TREES += $$($1)
LIBRARY_PATH_MAPS += -ffile-prefix-map=$$($1)=libraries/$2
LIBRARIES += $2
$2_TREE := $$($1)
$2_SHIPPED := $3 $4
$$($1_FILES): | $$($1)
$(DOWNLOADS)/$2:
	@printf '  %-7s %s\n' FETCH $2
	@packaging/fetch-source.sh $(DOWNLOADS) $2
endef

CHECKSUM_SOURCES := lib/image/checksum.c
CHECKSUM_STUB_SOURCES := lib/image/checksum_rows.S
LIB_SOURCES := $(CHECKSUM_SOURCES) lib/image/format.c lib/image/overlay.c lib/image/writes.c
LIB_SOURCES += $(addprefix lib/plan/,handover.c layout.c merge.c plan.c range.c rom.c)
LIB_SOURCES += $(addprefix lib/params/,atags.c cmdline.c params.c text.c tree_edit.c \
    tree_read.c tree_reset.c tree_scan.c tree_walk.c uart.c)

# lib/codec/NAME/build.mk lists NAME_SOURCES for both the stub and the packer, NAME_STUB_SOURCES
# for the stub alone, and NAME_HOST_SOURCES for the packer alone.
CODECS := dense gzip lz4 xz
include $(CODECS:%=lib/codec/%/build.mk)
