# The kernels on other OpenCL implementations than the default one.
.PHONY: test-oclgrind test-releases test-drivers test-upstream

DRIVER_TESTS = CAMSTAT=$(abspath $(BUILD)/camstat) PYTHONPATH=tests/e2e $(PYTHON) -m pytest -q -n 2
OTHER_RELEASE = $(if $(filter 13,$(HOST_RELEASE)),12,13)

## Check the kernels for races and bad accesses
test-oclgrind: packages-test packages-oclgrind $(BUILD)/camstat
	$(DRIVER_TESTS) tests/drivers/test_oclgrind.py

## Check that Debian 12 and 13 give the same reports, from every metric and kernel family
test-releases: packages-test $(BUILD)/camstat
	cross/in-debian.sh $(OTHER_RELEASE) sh -c 'make packages && make -s -j$$(nproc)'
	OTHER_RELEASE=$(OTHER_RELEASE) $(DRIVER_TESTS) tests/drivers/test_releases.py

## Check that Mesa's OpenCL driver gives the same numbers
test-drivers: packages-test packages-drivers $(BUILD)/camstat
	$(DRIVER_TESTS) tests/drivers/test_drivers.py

# Releases that no Debian has yet. micromamba installs them in UPSTREAM, unless that folder exists.
UPSTREAM ?= $(BUILD)/upstream

$(UPSTREAM):
	@command -v micromamba > /dev/null || { echo "This test needs micromamba on the PATH."; exit 1; }
	micromamba create -q -y -p $(abspath $@) -c conda-forge 'pocl-cpu>=7' 'libjpeg-turbo>=3'

## Check that the newest PoCL and libjpeg-turbo give the same numbers
test-upstream: packages-test $(BUILD)/camstat | $(UPSTREAM)
	UPSTREAM=$(abspath $(UPSTREAM)) $(DRIVER_TESTS) tests/drivers/test_upstream.py
