# The tests again under sanitizers, each in a build of its own. A report from any process fails the
# target, even from a daemon whose exit code no test looks at.
# Only PoCL is loaded, since other drivers leak as they start. Tracking the thread storage of
# loaded libraries is off, since it crashes the leak checker with glibc 2.36.
# The static runtimes of gcc share one log, and need not be the first library that is loaded.
SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all -static-libasan \
                 -static-libubsan
SANITIZE_tsan := -fsanitize=thread -static-libtsan
SANITIZED_asan ?= test
# Only the daemon and live sources start threads.
THREADED := alerts backlog backup daemon discovery edit history http mqtt reload service test_state \
            totals
SANITIZED_tsan ?= test C_TESTS=tests/unit/source/live_test.c \
                  E2E='-k "$(subst $() , or ,$(THREADED))"'

.PHONY: test-asan test-tsan

## Run the tests under AddressSanitizer and UBSan
test-asan:
## Run the tests of threaded code under ThreadSanitizer
test-tsan:

test-asan test-tsan: test-%:
	@rm -rf $(BUILD)/$*/reports && mkdir -p $(BUILD)/$*/reports
	@log=log_path=$(abspath $(BUILD))/$*/reports/report; \
	CAMSTAT_SANITIZER=$* OCL_ICD_VENDORS=pocl.icd \
	    ASAN_OPTIONS=$$log:intercept_tls_get_addr=0 \
	    UBSAN_OPTIONS=$$log:print_stacktrace=1 \
	    LSAN_OPTIONS=suppressions=$(CURDIR)/tests/sanitizers/leaks.supp:print_suppressions=0 \
	    TSAN_OPTIONS=$$log:suppressions=$(CURDIR)/tests/sanitizers/threads.supp \
	    $(MAKE) BUILD=$(BUILD)/$* CFLAGS='-O1 -g -fno-omit-frame-pointer $(SANITIZE_$*)' \
	    $(SANITIZED_$*); \
	status=$$?; ! grep -rh '' $(BUILD)/$*/reports && exit $$status
