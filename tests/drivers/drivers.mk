# The kernels on other OpenCL implementations than the default one.
.PHONY: test-oclgrind test-drivers

DRIVER_TESTS = CAMSTAT=$(abspath $(BUILD)/camstat) PYTHONPATH=tests/e2e $(PYTHON) -m pytest -q -n 2

test-oclgrind: packages-test packages-oclgrind $(BUILD)/camstat
	$(DRIVER_TESTS) tests/drivers/test_oclgrind.py

# OTHER_ICD names one more driver's .icd file or library, such as a newer PoCL's.
test-drivers: packages-test packages-drivers $(BUILD)/camstat
	OTHER_ICD=$(OTHER_ICD) $(DRIVER_TESTS) tests/drivers/test_drivers.py
