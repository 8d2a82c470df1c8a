# `make install` and `make deb`; docs/installing.md describes them.

PREFIX ?= /usr/local
DEB_MAINTAINER ?= piggy maintainers <root@localhost>

PACKAGING := $(BUILD)/packaging
INSTALL_ROOT = $(call quote,$(DESTDIR)$(PREFIX))

# $(call install_files,MODE,FOLDER,FILES)
install_files = $(if $3,@install -D -m $1 -t $(INSTALL_ROOT)/$2 $3)

.PHONY: install deb

# So that `sudo make install` leaves nothing of root's in the build folder.
all: $(PACKAGING)/piggy.1

$(PACKAGING)/piggy.1: $(BUILD)/piggy packaging/man-page.sh FORCE
	$(call step,MAN,packaging/man-page.sh $< >$@)

install: $(BUILD)/piggy $(PACKAGING)/piggy.1
	@printf '  %-7s %s\n' INSTALL $(INSTALL_ROOT)
	$(call install_files,755,bin,$(BUILD)/piggy)
	$(call install_files,644,share/man/man1,$(PACKAGING)/piggy.1)
	$(call install_files,644,share/bash-completion/completions,packaging/completion/piggy)
	$(call install_files,644,share/doc/piggy,$(wildcard *.md))
	$(call install_files,644,share/doc/piggy/docs,$(wildcard docs/*.*))
	$(call install_files,755,share/doc/piggy/examples,packaging/examples/*.sh)
	$(call install_files,644,share/doc/piggy/examples,packaging/examples/*.mk)

deb: $(BUILD)/piggy $(PACKAGING)/piggy.1
	@rm -rf $(PACKAGING)/root
	@$(MAKE) --no-print-directory install DESTDIR=$(PACKAGING)/root PREFIX=/usr
	@packaging/notices.sh $(ZLIB_SRC) $(DTC_SRC) >$(PACKAGING)/root/usr/share/doc/piggy/copyright
	@packaging/deb.sh $(PACKAGING)/root $(VERSION) $(call quote,$(DEB_MAINTAINER)) $(BUILD)
