# camstat as a newcomer meets it, each time in a minimal Debian that is made for the one run.
# All of these need root.
FRESH_TESTS = CAMSTAT=$(abspath $(BUILD)/camstat) DEBIAN=$(HOST_RELEASE) PYTHONPATH=tests/e2e \
              $(PYTHON) -m pytest -q -rP
EMULATE = $(if $(FOREIGN_ARCH),cross/emulate.sh $(ARCH))

.PHONY: test-fresh test-installed test-image

## Run the README's two commands on the last commit, in a minimal Debian; needs root
test-fresh: packages-roots
	tests/fresh/fresh.sh

## Install the package in a minimal Debian, for ARCH in emulation, and run it on footage; needs root
test-installed: deb packages-test packages-roots packages-footage
	$(if $(EMULATE),@packaging/install-packages.sh static-qemu-$(HOST_RELEASE))
	@$(MAKE) $(ALL_CORES) all
	DEB=$(DEB) $(EMULATE) env $(FRESH_TESTS) tests/fresh/test_installed.py

# In namespaces of its own, so that no mount or process of buildah outlives the test.
## Build the container images, and run the services of compose.yaml on footage; needs root
test-image: packages-test packages-roots packages-footage packages-image
	@$(MAKE) $(ALL_CORES) all
	unshare --mount --pid --fork --kill-child --mount-proc \
	    env $(FRESH_TESTS) tests/fresh/test_image.py
