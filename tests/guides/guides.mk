# Follows the guides as a newcomer would, with the package in a minimal Debian 13 under its own
# systemd. The screenshots that it takes on the way are the manual's pictures.
GUIDE_PICTURES = $(abspath $(BUILD)/guides)
BUILD_FOR_13 = $(if $(filter 13,$(HOST_RELEASE)),$(BUILD),build/debian13)

.PHONY: test-guides pictures

## Follow each guide on a fresh Debian 13, with a browser and drawn scenes; needs root
test-guides: packages-test packages-web packages-container
	@$(MAKE) $(ALL_CORES) all
	@$(MAKE) deb RELEASE=13
	@mkdir -p $(GUIDE_PICTURES)
	CAMSTAT=$(abspath $(BUILD)/camstat) SCREENSHOTS=$(GUIDE_PICTURES) \
	    PYTHONPATH=tests/e2e:tests/web:packaging/demo \
	    tests/rig/container.sh 13 $(BUILD_FOR_13)/camstat_$(VERSION)+deb13_$(NATIVE_ARCH).deb \
	    $(PYTHON) -m pytest -q tests/guides $(E2E)

## Take the manual's pictures again; needs root
pictures: test-guides
	cp $(GUIDE_PICTURES)/*.jpg docs/pictures
