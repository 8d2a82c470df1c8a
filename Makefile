# `make` builds build/piggy. Each folder's build.mk holds its own rules; docs/building.md lists
# the targets and variables.

VERSION := 0.2.0
BUILD ?= build
DOWNLOADS ?= $(BUILD)/downloads
override DOWNLOADS := $(abspath $(DOWNLOADS))
CROSS_COMPILE ?= arm-none-eabi-

# The release archive has the libraries' sources in libraries/, and in prebuilt/ all that would
# take a cross compiler to make. PREBUILT=no makes that again.
PREBUILT ?= yes
PREBUILT_KITS := $(if $(filter yes,$(PREBUILT)),$(wildcard prebuilt))

MAKEFLAGS += --no-builtin-rules
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: all clean FORCE

include rules.mk
include lib/build.mk boot/build.mk boot/efi/build.mk host/build.mk
include packaging/packages.mk packaging/build.mk packaging/dist.mk
include qemu/build.mk qemu/guest.mk qemu/uefi.mk qemu/bench.mk qemu/fit.mk
include tests/unit.mk tests/decoders.mk tests/armhf.mk tests/test.mk tests/fuzz.mk tests/lint.mk

all: $(BUILD)/piggy

clean:
	rm -rf $(BUILD)

-include $(shell find $(addprefix $(BUILD)/,$(FLAVOURS)) -name '*.d' 2>/dev/null)
