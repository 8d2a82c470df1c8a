# `make lint` checks every C, Python and shell file, or those in FILES=.

FILES ?= $(wildcard $(shell git ls-files --cached --others --exclude-standard))
LINT_C = $(filter %.c %.h,$(FILES))
LINT_PYTHON = $(filter %.py,$(FILES))
LINT_TYPED = $(filter-out tests/%,$(LINT_PYTHON))
LINT_SHELL = $(shell awk 'FNR == 1 && /^\#!.*[\/ ](ba)?sh$$/ { print FILENAME } { nextfile }' \
    $(FILES))

# Each C file goes through clang-tidy, and through its compiler with -Werror, as its object is
# compiled: lib/ both for the stub and for the host, and the packer for a 32-bit host too.
ARM_ONLY = boot/% qemu/guest/% $(foreach codec,$(CODECS),$($(codec)_STUB_SOURCES))
TIDY_FLAGS_arm = --target=arm-none-eabi $(filter-out $(CROSS_COMPILE)gcc,$(COMPILE_arm)) \
    -idirafter $(dir $(shell echo | $(CROSS_COMPILE)gcc -M -include newlib.h -xc - | \
        grep -o '[^ ]*/newlib\.h'))
TIDY_FLAGS_native = $(HOST_FLAGS)
TIDY_CHECKS = $(patsubst %,tidy/arm/%,$(filter $(ARM_ONLY) lib/%,$(filter %.c,$(FILES)))) \
    $(patsubst %,tidy/armhf/%,$(filter $(HOST_SOURCES) host/%,$(filter %.c,$(FILES)))) \
    $(patsubst %,tidy/native/%,$(filter-out $(ARM_ONLY),$(filter %.c,$(FILES))))

# $(call lint_with,LABEL,COMMAND,FILES)
lint_with = $(if $3,@printf '  %-7s %s\n' $1 '$(words $3) files' && $2 $3)

.PHONY: lint lint-all lint-format lint-flake8 lint-mypy lint-shell
lint:
	$(call packages,install,build lint)
	@$(MAKE) $(SUBMAKE_FLAGS) --keep-going --output-sync lint-all

lint-all: lint-format lint-flake8 lint-mypy lint-shell $$(if $$(filter lint-all,$(MAKECMDGOALS)),\
    $$(TIDY_CHECKS))
lint-format:
	$(call lint_with,FORMAT,clang-format --dry-run --Werror,$(LINT_C))
lint-flake8:
	$(call lint_with,FLAKE8,$(PYTHON) -m flake8,$(LINT_PYTHON))
lint-mypy:
	$(call lint_with,MYPY,$(PYTHON) -m mypy --cache-dir=$(BUILD)/mypy,$(LINT_TYPED))
lint-shell:
	$(call lint_with,SHELL,shellcheck,$(LINT_SHELL))

# FILE_FLAGS belong to the object, so a make that is asked for it runs clang-tidy as its compiler.
tidy/%: FORCE | $$(LIBRARY_TREES) $(DOWNLOADS)/armhf-libraries
	@$(MAKE) --no-print-directory TIDY=$(firstword $(subst /, ,$*)) CHECK_PACKAGES=no \
	    TIDY_OBJECT=$(BUILD)/$*.o $(BUILD)/$*.o

ifdef TIDY
$(TIDY_OBJECT): $(patsubst $(BUILD)/$(TIDY)/%.o,%,$(TIDY_OBJECT)) FORCE
	@printf '  %-7s %s\n' TIDY '$< ($(TIDY))'
	@$(COMPILE_$(TIDY)) $(WARNINGS) -Werror $(FILE_FLAGS) $(GCC_FLAGS) -fno-lto -S $< -o - >/dev/null
	$(if $(TIDY_FLAGS_$(TIDY)),@clang-tidy --quiet $< -- $(TIDY_FLAGS_$(TIDY)) $(FILE_FLAGS) -w \
	    -fno-caret-diagnostics -Wno-ignored-optimization-argument)
endif
