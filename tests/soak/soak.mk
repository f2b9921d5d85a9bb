# A million small frames through the daemon, half of them with the broker away.
SOAK_FRAMES ?= 1000000

.PHONY: soak

## Check that memory stays flat over a million frames
soak: packages-test $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD)/camstat) PYTHONPATH=tests/e2e $(PYTHON) tests/soak/soak.py $(SOAK_FRAMES)

.PHONY: test-memory

## Check what the whole daemon holds at 1080p, through two compiling reloads and 500 saves
test-memory: packages-test $(BUILD)/camstat
	CAMSTAT=$(abspath $(BUILD)/camstat) PYTHONPATH=tests/e2e $(PYTHON) tests/soak/memory.py
