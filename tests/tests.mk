# Each tests/unit/**/*_test.c and tests/kernel/*_test.c is one cmocka program.
C_TESTS := $(sort $(shell find tests/unit tests/kernel -name '*_test.c'))
C_TEST_PROGRAMS := $(C_TESTS:%.c=$(BUILD)/%)
TEST_SUPPORT := $(sort $(wildcard tests/ref/*.c tests/support/*.c))
TEST_OBJECTS := $(C_TESTS:%.c=$(BUILD)/%.o) $(TEST_SUPPORT:%.c=$(BUILD)/%.o)
TEST_LIBS = $(shell $(FIND_LIBRARY) --libs cmocka)

$(BUILD)/tests/%.o: ALL_CPPFLAGS += -Itests

$(BUILD)/libtests.a: $(TEST_SUPPORT:%.c=$(BUILD)/%.o)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(BUILD)/libtests.a $(BUILD)/libcamstat.a
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(TEST_LIBS) $(ALL_LIBS)

.PHONY: test test-c test-e2e

## Run the C and end-to-end tests; needs no camera, GPU or broker
test: packages-test
	@$(MAKE) $(ALL_CORES) $(BUILD)/camstat $(C_TEST_PROGRAMS)
	@$(MAKE) $(ALL_CORES) --keep-going --output-sync=target test-c; \
	    status=$$?; $(MAKE) test-e2e && exit $$status

# This test replaces ioctl(), which must keep the name that the sources of V4L2 call it by.
$(BUILD)/tests/unit/source/v4l2_test.o: TIME_FLAGS =

# TEST_RUNNER wraps each program, as with an emulator or Oclgrind.
$(C_TEST_PROGRAMS:%=%.run): %.run: %
	$(TEST_RUNNER) $<

## Run only the C tests
test-c: $(C_TEST_PROGRAMS:%=%.run)

# E2E takes more arguments for pytest, such as -k reload.
## Run only the end-to-end tests; E2E='-k reload' picks some
test-e2e: $(BUILD)/camstat
	CAMSTAT=$(abspath $<) $(PYTHON) -m pytest -q -n 3 tests/e2e $(E2E)

-include $(TEST_OBJECTS:.o=.d)
