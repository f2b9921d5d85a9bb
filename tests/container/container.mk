# The installed package in a minimal Debian, under its own systemd and at this machine's speed.
.PHONY: test-container

## Follow the guide and restart network cameras under the packaged unit; needs root
test-container: deb packages-test packages-web packages-container
	RESTARTS=$(RESTARTS) tests/container/run.sh $(DEB) $(PYTHON) -m pytest -q -rP tests/container
