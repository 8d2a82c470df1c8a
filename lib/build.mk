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
	@lib/fetch-source.sh $(DOWNLOADS) $2
endef

LIB_SOURCES := $(wildcard lib/*.c)

# A codec is a folder lib/NAME with a build.mk, which may add to NAME_SOURCES (stub and packer)
# and NAME_STUB_SOURCES. Its encoder is the folder host/NAME.
CODECS := $(patsubst lib/%/build.mk,%,$(wildcard lib/*/build.mk))
$(foreach codec,$(CODECS),$(eval $(codec)_SOURCES := $(wildcard lib/$(codec)/*.c)))
$(foreach codec,$(CODECS),$(eval $(codec)_STUB_SOURCES := $(wildcard lib/$(codec)/*.S)))
include $(CODECS:%=lib/%/build.mk)
