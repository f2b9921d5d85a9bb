# `make cross ARCH=arm64` (or armhf) builds $(BUILD)/ARCH/camstat. With no SDK it brings its own
# compiler and sysroot. `make test-cross ARCH=...` runs the C tests under qemu.
TRIPLET_arm64 := aarch64-linux-gnu
TRIPLET_armhf := arm-linux-gnueabihf
# Yocto's SDKs set ARCH to the kernel's name for it.
TRIPLET_arm := $(TRIPLET_armhf)
TRIPLET = $(or $(TRIPLET_$(ARCH)),$(error Give ARCH=arm64 or ARCH=armhf))

# usage: $(call given,VARIABLE), which is empty if it is unset or only make's default
given = $(if $(filter default,$(origin $(1))),,$($(1)))

CROSS_CC = $(or $(call given,CC),$(TRIPLET)-gcc)
CROSS_AR = $(or $(call given,AR),$$($(CROSS_CC) -print-prog-name=ar))
SDK_SYSROOT = $(or $(SYSROOT),$(if $(call given,CC),$(filter-out /,$(shell $(CC) -print-sysroot))))
CROSS_SYSROOT = $(or $(SDK_SYSROOT),$$(cross/sysroot.sh $(ARCH)))
CROSS_MAKE = $(MAKE) $(ALL_CORES) BUILD=$(BUILD)/$(ARCH) CC='$(CROSS_CC)' AR="$(CROSS_AR)" \
             SYSROOT="$(CROSS_SYSROOT)"
CROSS_TESTS ?= $(C_TESTS)

.PHONY: cross cross-tools test-cross

## Build for ARCH=arm64 or armhf
cross: cross-tools
	+@$(CROSS_MAKE) all
	@echo "Built $(BUILD)/$(ARCH)/camstat"

cross-tools:
	$(if $(call given,CC),,@packaging/install-packages.sh $(TRIPLET))
	@$(CROSS_CC) -dumpmachine | grep -q '^$(firstword $(subst -, ,$(TRIPLET)))' || { \
	    echo "CC=$(firstword $(CROSS_CC)) does not build for $(ARCH): unset it, or name the SDK's" \
	    >&2; exit 1; }
	$(if $(SDK_SYSROOT),,@packaging/install-packages.sh cross && cross/sysroot.sh $(ARCH) >/dev/null)

## Run the C tests, or CROSS_TESTS, for ARCH under qemu
test-cross: cross-tools
	+@$(CROSS_MAKE) --output-sync=target TEST_RUNNER='cross/run.sh $(ARCH)' \
	    $(CROSS_TESTS:%.c=$(BUILD)/$(ARCH)/%.run)
