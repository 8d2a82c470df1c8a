# Debian packages: a plain build only checks for them; demo, test and lint install them.

CHECK_PACKAGES ?= yes
# Debian's Python modules belong to this interpreter, which may not be the first on PATH.
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell nproc)

# $(call packages,check|install,PURPOSES)
packages = $(if $(filter yes,$(CHECK_PACKAGES)),@packaging/packages.sh $1 $2)
# For what can only be built once its packages are there.
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: check-packages
check-packages:
	$(if $(PREBUILT_KITS),,$(call packages,check,build))

# Every object waits for the library trees.
$(LIBRARY_TREES): | check-packages

# $(call arm_packages,FOLDER,PACKAGES) unpacks them in $(DOWNLOADS)/FOLDER, without installing them.
define arm_packages
$(DOWNLOADS)/$1:
	@printf '  %-7s %s\n' FETCH $1
	@packaging/fetch-binaries.sh $(DOWNLOADS) $$@ $2
endef
