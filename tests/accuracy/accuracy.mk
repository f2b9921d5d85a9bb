# The accuracy tables of the manual. docs/development/accuracy.md says what DATA must hold, and
# PART names the parts to run: see `tests/accuracy/accuracy.py --help`.
.PHONY: accuracy

## Reproduce the manual's accuracy tables from DATA=folder; PART=objects picks a part
accuracy: packages-test
	@$(MAKE) -s $(ALL_CORES) $(BUILD)/camstat
	@PYTHONPATH=tests/e2e $(PYTHON) tests/accuracy/accuracy.py --camstat $(BUILD)/camstat \
	    --data '$(DATA)' $(PART)
