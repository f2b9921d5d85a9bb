# `make test-web`: a real Prometheus, broker and browser, and crowds of viewers.
# The browser's screenshots are left in $(BUILD)/web.
.PHONY: test-web

## Test the live page in Chromium, and the metrics in Prometheus
test-web: packages-test packages-web
	@$(MAKE) $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD)/camstat) SCREENSHOTS=$(abspath $(BUILD)/web) PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q -n 3 tests/web
