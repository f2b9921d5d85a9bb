# Cuts the link to a real broker, and kills the daemon, OUTAGES times.
OUTAGES ?= 100

.PHONY: test-outage

## Check that OUTAGES link cuts and kills lose no message
test-outage: packages-test $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD)/camstat) OUTAGES=$(OUTAGES) PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q -s tests/outage
