# How anything is built: one short line per step, and the compilers.

# $(call step,LABEL,COMMAND) is the recipe of a rule that has FORCE among its prerequisites.
# It runs COMMAND when a prerequisite or COMMAND itself has changed. V=1 prints COMMAND.
step = $(if $(call is_stale,$(strip $2)),$(call run_step,$1,$(strip $2)))
is_stale = $(or $(filter-out FORCE,$?),$(if $(wildcard $@),,missing),\
                $(call differ,$1,$(strip $(file <$(command_record)))))
differ = $(subst $1,,$2)$(subst $2,,$1)
run_step = @mkdir -p $(@D) && rm -f $(command_record) && \
    $(if $(filter 1,$V),printf '%s\n' $(call quote,$2),printf '  %-7s %s\n' $1 $@) && \
    $2 && printf '%s\n' $(call quote,$2) >$(command_record)
command_record = $(@D)/.$(@F).cmd
quote = '$(subst ','\'',$1)'
inputs = $(filter-out FORCE,$^)

# `make lint` adds -Werror. A build must not fail on what a newer compiler warns of.
WARNINGS := -Wall -Wextra -Wconversion
# No path of the build reaches the output. Of the maps that match, the last counts.
# gcc 12 hands only the second kind to the assembler.
PATH_MAPS = -ffile-prefix-map=$(CURDIR)=. -fdebug-prefix-map=$(CURDIR)=. $(LIBRARY_PATH_MAPS)
COMMON_FLAGS = -std=gnu11 -g -I. -fvisibility=hidden $(PATH_MAPS)
CFLAGS ?= -O2
OPENMP ?= -fopenmp
# Fused multiplications round differently, and the packer's output must not depend on the host.
HOST_FLAGS = $(COMMON_FLAGS) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -ffp-contract=off $(CPPFLAGS) \
    $(CFLAGS)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# A flavour is a compiler with its flags, and a folder of objects under $(BUILD).
FLAVOURS := arm native sanitized fuzzed armhf
COMPILE_arm = $(CROSS_COMPILE)gcc $(COMMON_FLAGS) -DPIGGY_STUB -march=armv4 -marm -Os \
    -mno-unaligned-access -ffreestanding -fpie -include boot/hidden.h -ffunction-sections \
    -fdata-sections
COMPILE_native = $(CC) $(HOST_FLAGS) $(OPENMP)
COMPILE_sanitized = $(COMPILE_native) $(SANITIZERS)
COMPILE_fuzzed = clang $(HOST_FLAGS) -Wno-unknown-pragmas $(SANITIZERS) -fsanitize=fuzzer-no-link
# COMPILE_armhf is in tests/armhf.mk.
# UBSan's instrumentation makes gcc see conversions that are not in the source.
WAIVED_sanitized := -Wno-conversion -Wno-sign-conversion

# $(call objects,FLAVOUR,SOURCES). Our sources have relative paths, libraries' absolute ones.
objects = $(patsubst %,$(BUILD)/$1/%.o,$2)
# $(call all_objects,SOURCES): every flavour, for setting FILE_FLAGS. GCC_FLAGS is for those
# that clang-tidy does not know.
all_objects = $(foreach flavour,$(FLAVOURS),$(call objects,$(flavour),$1))

define flavour_rule
$(BUILD)/$1/%.o: % FORCE | $$$$(LIBRARY_TREES)
	$$(call step,$$(if $$(filter %.S,$$<),AS,CC),$$(COMPILE_$1) \
	    $$(if $$(filter /%,$$<),,$$(WARNINGS) $$(WAIVED_$1)) $$(FILE_FLAGS) $$(GCC_FLAGS) \
	    -MMD -MP -c $$< -o $$@)
endef
$(foreach flavour,$(FLAVOURS),$(eval $(call flavour_rule,$(flavour))))
.PRECIOUS: $(foreach flavour,$(FLAVOURS),$(BUILD)/$(flavour)/%.o)
