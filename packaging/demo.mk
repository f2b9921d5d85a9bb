# `make demo` shows the daemon at work on the camera, or on SOURCE=file, for DURATION seconds.
DURATION ?= 10

.PHONY: demo

demo: packages-demo
	@$(MAKE) -s $(ALL_CORES) all
	@packaging/demo.sh $(BUILD)/camstat '$(DURATION)' "$$SOURCE"
