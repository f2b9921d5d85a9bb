# Every staged fault and harmless change, on real footage and photographs.
# CASES picks some, as pytest's -k does: CASES='vtest or coins'.
.PHONY: test-health

## Stage camera faults on real footage
test-health: packages-test packages-health
	@$(MAKE) $(ALL_CORES) $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD))/camstat PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q -n auto -k '$(CASES)' tests/health
