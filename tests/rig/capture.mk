# Capture from real V4L2 drivers, in one guest: the source alone, then the daemon with a broker.
CAPTURE_PROGRAMS := $(BUILD)/tests/rig/vivid_test $(BUILD)/tests/rig/loopback_test
CAPTURE_PYTEST := CAMSTAT_EMULATED=1 PYTHONPATH=tests/e2e PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(PYTHON) -m pytest -q \
                  -p no:cacheprovider --color=no tests/rig/test_capture.py

.PHONY: test-capture

## Capture from real V4L2 drivers, in a guest
test-capture: packages-test packages-guest
	@$(MAKE) $(ALL_CORES) $(BUILD)/camstat $(CAPTURE_PROGRAMS)
	for format in GREY YUYV NV12; do \
	    tests/rig/warm.sh $(BUILD)/camstat analyze -c tests/rig/capture.conf --frames 1 /dev/zero \
	        --set source.format=$$format --set source.width=320 --set source.height=180 || exit; \
	done
	CAMSTAT=$(abspath $(BUILD)/camstat) tests/rig/guest.sh --out $(BUILD)/capture \
	    tests/rig/capture.sh $(CAPTURE_PROGRAMS) '$(CAPTURE_PYTEST)'

-include $(CAPTURE_PROGRAMS:%=%.d)
