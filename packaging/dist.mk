# `make dist` writes the release archive, and `make check-prebuilt` shows that its stubs are what
# its sources give. docs/installing.md describes both.

DIST_NAME := piggy-$(VERSION)
DIST_ROOT := $(BUILD)/dist/$(DIST_NAME)
DIST_PREBUILT := $(KITS) $(EFI_PROGRAM) $(PACKAGING)/piggy.1 $(PACKAGING)/copyright

# $(call ship_library,NAME)
define ship_library
@mkdir -p $(DIST_ROOT)/libraries/$1 && cd $($1_TREE) && \
    cp --parents $($1_SHIPPED) $(abspath $(DIST_ROOT))/libraries/$1

endef

.PHONY: dist check-prebuilt
dist: $(DIST_PREBUILT)
	@printf '  %-7s %s\n' DIST $(BUILD)/$(DIST_NAME).tar.gz
	@rm -rf $(DIST_ROOT) && mkdir -p $(DIST_ROOT)/prebuilt
	@git ls-files -z >$(BUILD)/dist/files
	@xargs -0 cp --parents -t $(DIST_ROOT) <$(BUILD)/dist/files
	@cp $(DIST_PREBUILT) $(DIST_ROOT)/prebuilt
	$(foreach name,$(LIBRARIES),$(call ship_library,$(name)))
	@tar -C $(BUILD)/dist --sort=name --owner=0 --group=0 --numeric-owner --mode=u+rw,go=rX \
	    --mtime=@$(or $(SOURCE_DATE_EPOCH),$$(git log -1 --format=%ct)) \
	    -I 'gzip -9n' -cf $(BUILD)/$(DIST_NAME).tar.gz $(DIST_NAME)

check-prebuilt: $(KITS) $(EFI_PROGRAM)
	@for file in $^; do cmp $$file prebuilt/$${file##*/} || exit; done
	@echo "The stubs in prebuilt/ are what these sources give."
