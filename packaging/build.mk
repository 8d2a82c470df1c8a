# `make install` and `make deb`; docs/installing.md describes them.

PREFIX ?= /usr/local
DEB_MAINTAINER ?= The piggy authors <piggy@packages.invalid>

PACKAGING := $(BUILD)/packaging
INSTALL_ROOT = $(call quote,$(DESTDIR)$(PREFIX))

# $(call install_files,MODE,FOLDER,FILES)
install_files = $(if $3,@install -D -m $1 -t $(INSTALL_ROOT)/$2 $3)

.PHONY: install deb

NEWLIB_NOTICE ?= /usr/share/doc/libnewlib-arm-none-eabi/copyright

$(PACKAGING)/piggy.1: $(BUILD)/piggy packaging/man-page.sh FORCE
	$(call step,MAN,packaging/man-page.sh $< >$@)

$(PACKAGING)/copyright: packaging/notices.sh LICENSE FORCE | $(LIBRARY_TREES)
	$(call step,NOTICES,$< $(ZLIB_SRC) $(DTC_SRC) $(NEWLIB_NOTICE) >$@)

# The archive's copies spare a build the running of the packer, which may be for another machine.
MAN_PAGE := $(or $(PREBUILT_KITS),$(PACKAGING))/piggy.1
NOTICES := $(or $(PREBUILT_KITS),$(PACKAGING))/copyright

# So that `sudo make install` leaves nothing of root's in the build folder.
all: $(MAN_PAGE) $(NOTICES)

install: $(BUILD)/piggy $(MAN_PAGE) $(NOTICES)
	@printf '  %-7s %s\n' INSTALL $(INSTALL_ROOT)
	$(call install_files,755,bin,$(BUILD)/piggy)
	$(call install_files,644,share/man/man1,$(MAN_PAGE))
	$(call install_files,644,share/bash-completion/completions,packaging/completion/piggy)
	$(call install_files,644,share/doc/piggy,README.md CHANGELOG.md $(NOTICES))
	$(call install_files,644,share/doc/piggy/docs,$(wildcard docs/*.*))
	$(call install_files,755,share/doc/piggy/examples,packaging/examples/*.sh)
	$(call install_files,644,share/doc/piggy/examples,packaging/examples/*.mk)

deb: $(BUILD)/piggy $(MAN_PAGE) $(NOTICES)
	@rm -rf $(PACKAGING)/root
	@$(MAKE) --no-print-directory install DESTDIR=$(PACKAGING)/root PREFIX=/usr
	@packaging/deb.sh $(PACKAGING)/root $(VERSION) $(call quote,$(DEB_MAINTAINER)) $(BUILD)
