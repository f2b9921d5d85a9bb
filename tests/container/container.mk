# The installed package in a minimal Debian, under its own systemd and at this machine's speed.
.PHONY: test-container

## Restart network cameras under the packaged unit; needs root
test-container: deb packages-test packages-container
	RESTARTS=$(RESTARTS) PYTHONPATH=tests/e2e tests/rig/container.sh $(HOST_RELEASE) $(DEB) \
	    $(PYTHON) -m pytest -q -rP tests/container
