# Every staged fault and harmless change, on real footage and photographs.
.PHONY: test-health

test-health: packages-test packages-health
	@$(MAKE) $(ALL_CORES) $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD))/camstat PYTHONPATH=tests/e2e $(PYTHON) -m pytest -q -n auto tests/health
