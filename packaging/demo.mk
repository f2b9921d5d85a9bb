# `make demo` shows the daemon at work on the camera, or on SOURCE=file, for DURATION seconds. On a
# terminal it runs until Ctrl-C, to leave time for the page.
DURATION ?= $(if $(MAKE_TERMOUT),,10)

.PHONY: demo

## Open the live page on your camera, a drawn street or SOURCE=file
demo: packages-demo
	@$(MAKE) -s $(ALL_CORES) all
	@packaging/demo.sh $(BUILD)/camstat '$(DURATION)' "$$SOURCE"
