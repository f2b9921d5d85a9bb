# Restarts each kind of network camera RESTARTS times under a running daemon.
RESTARTS ?= 20
RESTARTS_OUT = $(abspath $(BUILD))/restarts

.PHONY: test-restarts test-service-restarts

## Check that memory stays flat through RESTARTS restarts of network cameras
test-restarts: packages-test $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD)/camstat) RESTARTS=$(RESTARTS) PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q -rP -n 4 tests/restarts/test_restarts.py

# The kernels and GStreamer's list of plugins are made here, since they take minutes in emulation.
## The same for the installed package under systemd, in a guest
test-service-restarts: deb packages-test packages-guest
	@rm -rf $(RESTARTS_OUT) && mkdir -p $(RESTARTS_OUT)/camstat
	@for range in full limited; do INTO=$(RESTARTS_OUT) \
	    tests/rig/warm.sh $(BUILD)/deb-amd64/camstat/build/camstat analyze --frames 1 /dev/zero \
	    --set "source={format=\"GREY\"; range=\"$$range\"; width=320; height=180}" \
	    $(foreach metric,entropy edges blobs health,--set $(metric).enabled=false) || exit; done
	@GST_REGISTRY=$(RESTARTS_OUT)/plugins $(PYTHON) -c \
	    'import gi; gi.require_version("Gst", "1.0"); from gi.repository import Gst; Gst.init(None)'
	CAMSTAT_DEB=$(DEB) tests/rig/guest.sh --systemd --timeout 3600 --out $(RESTARTS_OUT) \
	    env PYTHONPATH=tests/e2e:tests/service PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 \
	    RESTARTS=$(RESTARTS) GST_REGISTRY=/out/plugins GST_REGISTRY_UPDATE=no \
	    $(PYTHON) -m pytest -xvs --tb=short --color=no -p no:cacheprovider \
	    tests/restarts/test_packaged_unit.py
