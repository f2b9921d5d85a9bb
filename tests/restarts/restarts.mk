# Restarts each kind of network camera RESTARTS times under a running daemon.
RESTARTS ?= 20

.PHONY: test-restarts

## Check that memory stays flat through RESTARTS restarts of network cameras
test-restarts: packages-test $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD)/camstat) RESTARTS=$(RESTARTS) PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q -rP -n 4 tests/restarts/test_restarts.py
