# Cross builds at work: in an ARM guest with its own PoCL and broker, or under qemu alone.
GUEST_ARCH = $(or $(ARCH),arm64)

.PHONY: test-arm test-arm-reports test-2038

## Capture and publish with a cross build, in an ARM guest
test-arm: packages-test packages-guest-arm
	@$(MAKE) $(ALL_CORES) all cross ARCH=$(GUEST_ARCH)
	CAMSTAT=$(abspath $(BUILD))/camstat CAMSTAT_ARCH=$(GUEST_ARCH) PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q tests/arm/test_arm.py

## Check that a cross build gives this machine's reports from every metric, under qemu
test-arm-reports: packages-test
	@$(MAKE) $(ALL_CORES) all cross ARCH=$(GUEST_ARCH)
	CAMSTAT=$(abspath $(BUILD))/camstat CAMSTAT_ARCH=$(GUEST_ARCH) \
	    PYTHONPATH=tests/e2e:tests/drivers $(PYTHON) -m pytest -v tests/arm/test_reports.py $(E2E)

## Check that the armhf build knows the time after 2038
test-2038: packages-test
	@$(MAKE) cross ARCH=armhf
	ARMHF_BUILD=$(abspath $(BUILD))/armhf $(PYTHON) -m pytest -q tests/arm/test_time.py
