# Cuts the link to a real broker, and kills the daemon, OUTAGES times.
OUTAGES ?= 100
BACKLOG ?= 86400
# How the state of 0.2.0 is laid out for the kills in its migration; see released_state.py.
LAYOUTS ?= named renamed unnamed

.PHONY: test-outage

## Check that OUTAGES link cuts and kills lose no message or crossing, and replay BACKLOG summaries
test-outage: packages-test $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD)/camstat) OUTAGES=$(OUTAGES) BACKLOG=$(BACKLOG) PYTHONPATH=tests/e2e \
	    LAYOUTS='$(LAYOUTS)' $(PYTHON) -m pytest -q -s tests/outage
