# The history's promises, which take too long for `make test`.
KILLS ?= 20

.PHONY: test-history

$(BUILD)/tests/history/wear: $(BUILD)/tests/history/wear.o $(BUILD)/libcamstat.a
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

## Check the history through KILLS kills, its speed with a year stored, and a day's writes
test-history: packages-test $(BUILD)/camstat $(BUILD)/tests/history/wear
	CAMSTAT=$(abspath $(BUILD)/camstat) KILLS=$(KILLS) PYTHONPATH=tests/e2e \
	    $(PYTHON) -m pytest -q -s tests/history
	rm -rf $(BUILD)/wear
	$(BUILD)/tests/history/wear $(BUILD)/wear
	rm -rf $(BUILD)/wear
	$(BUILD)/tests/history/wear $(BUILD)/wear pictures

-include $(BUILD)/tests/history/wear.d
