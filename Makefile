# `make` builds build/piggy. Each folder's build.mk holds its own rules; docs/building.md lists
# the targets and variables.

VERSION := 0.1.0
BUILD ?= build
DOWNLOADS ?= $(BUILD)/downloads
override DOWNLOADS := $(abspath $(DOWNLOADS))
CROSS_COMPILE ?= arm-none-eabi-

MAKEFLAGS += --no-builtin-rules
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: all clean FORCE

include rules.mk
include lib/build.mk boot/build.mk boot/efi/build.mk host/build.mk
include $(wildcard qemu/*.mk tests/*.mk packaging/*.mk)

all: $(BUILD)/piggy

clean:
	rm -rf $(BUILD)

-include $(shell find $(addprefix $(BUILD)/,$(FLAVOURS)) -name '*.d' 2>/dev/null)
