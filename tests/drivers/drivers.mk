# The kernels on other OpenCL implementations than the default one.
.PHONY: test-oclgrind test-drivers

DRIVER_TESTS = CAMSTAT=$(abspath $(BUILD)/camstat) PYTHONPATH=tests/e2e $(PYTHON) -m pytest -q -n 2

## Check the kernels for races and bad accesses
test-oclgrind: packages-test packages-oclgrind $(BUILD)/camstat
	$(DRIVER_TESTS) tests/drivers/test_oclgrind.py

# POCL_PREFIX is where a newer PoCL is installed, as by `micromamba create -p PREFIX pocl-cpu`.
## Check that other OpenCL drivers give the same numbers
test-drivers: packages-test packages-drivers $(BUILD)/camstat
	POCL_PREFIX=$(POCL_PREFIX) $(DRIVER_TESTS) tests/drivers/test_drivers.py
