# `make deb` builds a package for this machine, `make deb ARCH=arm64` (or armhf) one for a board.
NATIVE_ARCH = $(shell dpkg --print-architecture)
DEB_ARCH = $(or $(ARCH),$(NATIVE_ARCH))
DEB = $(BUILD)/camstat_$(VERSION)_$(DEB_ARCH).deb

.PHONY: deb test-deb

## Build a Debian package, for this machine or for ARCH
deb: packages-deb
	@[ $(DEB_ARCH) = $(NATIVE_ARCH) ] || $(MAKE) cross-tools
	@packaging/deb.sh $(BUILD) $(VERSION) $(DEB_ARCH)

## Check the package with lintian
test-deb: deb packages-lintian
	lintian --fail-on error,warning $(DEB)
