# `make deb` builds a package for this machine, `make deb ARCH=arm64` (or armhf) one for a board.
NATIVE_ARCH = $(shell dpkg --print-architecture)
DEB_ARCH = $(or $(ARCH),$(NATIVE_ARCH))
# The version names the release, as in +deb13. A later release's package is thus an upgrade.
DEB_VERSION = $(VERSION)+$(if $(filter 12 13,$(HOST_RELEASE)),deb)$(HOST_RELEASE)
DEB = $(BUILD)/camstat_$(DEB_VERSION)_$(DEB_ARCH).deb

.PHONY: deb test-deb

## Build a Debian package, for this machine or for ARCH and RELEASE
deb: packages-deb
	@[ $(DEB_ARCH) = $(NATIVE_ARCH) ] || $(MAKE) cross-tools
	@packaging/deb.sh $(BUILD) $(DEB_VERSION) $(DEB_ARCH)

## Check the package with lintian, and that its release can install it
test-deb: deb packages-lintian
	lintian --fail-on error,warning $(DEB)
	$(if $(filter 12 13,$(HOST_RELEASE)),DEB=$(DEB) DEBIAN=$(HOST_RELEASE) \
	    $(PYTHON) -m pytest -q tests/fresh/test_deb.py)
