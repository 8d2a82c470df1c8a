# Each tests/unit/test_NAME.c is a cmocka program, built with sanitizers as $(BUILD)/unit/test_NAME.

UNIT_TESTS := $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
UNIT_SUPPORT := $(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c))

$(UNIT_TESTS): $(BUILD)/%: $(call objects,sanitized,tests/%.c $(UNIT_SUPPORT) $(HOST_SOURCES)) FORCE
	$(call link_host,sanitized,-lcmocka)

$(call all_objects,$(wildcard tests/unit/*.c)): FILE_FLAGS += \
    -D'INSTALLER_ARMHF="$(BUILD)/guest/installer-armhf"'
$(UNIT_TESTS): | $(BUILD)/guest/installer-armhf
