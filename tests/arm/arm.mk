# A cross build captures from vivid and publishes, in an ARM guest with its own PoCL and broker.
GUEST_ARCH = $(or $(ARCH),arm64)

.PHONY: test-arm

## Capture and publish with a cross build, in an ARM guest
test-arm: packages-test packages-guest-arm
	@$(MAKE) $(ALL_CORES) all cross ARCH=$(GUEST_ARCH)
	CAMSTAT=$(abspath $(BUILD))/camstat CAMSTAT_ARCH=$(GUEST_ARCH) PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q tests/arm
