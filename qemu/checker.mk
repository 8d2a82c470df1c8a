# The plugin of docs/checker.md, and the tool with which its tests re-sum a sabotaged stub.

CHECKER_OBJECTS := $(call objects,native,$(wildcard qemu/checker/*.c))
$(CHECKER_OBJECTS): FILE_FLAGS += -fPIC -flto
$(BUILD)/plugins/checker.so: $(CHECKER_OBJECTS) FORCE
	$(call step,LD,$(CC) -shared -flto $(CFLAGS) $(LDFLAGS) $(inputs) -o $@)

$(BUILD)/tools/reseal: $(call objects,native,tests/tools/reseal.c $(HOST_SOURCES)) FORCE
	$(call link_host,native)

TEST_PROGRAMS += $(BUILD)/plugins/checker.so $(BUILD)/tools/reseal
