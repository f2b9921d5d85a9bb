# The installed package in a guest with real systemd and a real V4L2 driver. With KERNELS=warm the
# service is spared its first compile, which takes minutes in emulation.
REPLUGS ?= 100
KERNELS ?= cold

.PHONY: test-service

## Test the installed package under systemd, in a guest
test-service: deb packages-test packages-guest
	@rm -rf $(BUILD)/service && mkdir -p $(BUILD)/service/camstat
	@[ $(KERNELS) = cold ] || for range in full limited; do INTO=$(abspath $(BUILD))/service \
	    tests/rig/warm.sh $(BUILD)/deb-amd64/camstat/build/camstat analyze --frames 1 /dev/zero \
	    --set source.format=YUYV --set source.range=$$range --set source.width=320 \
	    --set source.height=180 || exit; done
	@cat tests/service/edited.conf tests/service/edits.conf > $(BUILD)/service/edited.conf
	@echo sesame > $(BUILD)/service/http.pass
	@[ $(KERNELS) = cold ] || INTO=$(abspath $(BUILD))/service tests/rig/warm.sh \
	    $(BUILD)/deb-amd64/camstat/build/camstat check -c $(BUILD)/service/edited.conf
	CAMSTAT_DEB=$(DEB) CAMSTAT_REPLUGS=$(REPLUGS) \
	    tests/rig/guest.sh --systemd --timeout 3600 --out $(BUILD)/service \
	    env PYTHONPATH=tests/e2e PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 \
	    $(PYTHON) -m pytest -xv --tb=short --color=no --durations=5 -p no:cacheprovider tests/service
