# `make test`: pytest runs everything, the cmocka programs too. TESTS= takes pytest's arguments.

# Built in parallel before the tests start. Any other target is built when a test asks for it.
TEST_PROGRAMS += $(BUILD)/piggy $(BUILD)/sanitized/piggy $(STUBS) $(UNIT_TESTS)

# With this, the checker's tests give a sabotaged stub the right sum again.
$(BUILD)/tools/reseal: $(call objects,native,tests/tools/reseal.c $(HOST_SOURCES)) FORCE
	$(call link_host,native)
TEST_PROGRAMS += $(BUILD)/tools/reseal

.PHONY: test test-boards test-programs
test-programs: $$(TEST_PROGRAMS)
	@:

test: TEST_SELECTION := not exhaustive
test-boards: TEST_SELECTION := boards or exhaustive
test test-boards:
	$(call packages,install,build demo test)
	@$(MAKE) $(SUBMAKE_FLAGS) test-programs
	@BUILD=$(BUILD) UP_TO_DATE='$(TEST_PROGRAMS)' \
	    $(PYTHON) -m pytest -n $(JOBS) -m '$(TEST_SELECTION)' $(TESTS)
