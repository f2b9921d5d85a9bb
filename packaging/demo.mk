# `make demo` shows the daemon at work on the camera, or on SOURCE=file, for DURATION seconds.
DURATION ?= 10

.PHONY: demo

## Show the daemon at work on your camera, a test pattern or SOURCE=file
demo: packages-demo
	@$(MAKE) -s $(ALL_CORES) all
	@packaging/demo.sh $(BUILD)/camstat '$(DURATION)' "$$SOURCE"
