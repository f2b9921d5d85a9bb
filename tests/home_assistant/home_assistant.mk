# Gives the discovery message to a real Home Assistant. It needs a newer Python than Debian's, which
# micromamba installs with it, once, in HOME_ASSISTANT (about 1 GB).
HOME_ASSISTANT ?= $(BUILD)/home-assistant

.PHONY: test-home-assistant

$(HOME_ASSISTANT)/requirements.txt: tests/home_assistant/requirements.txt
	@command -v micromamba > /dev/null || { echo "This test needs micromamba on the PATH."; exit 1; }
	test -d $(@D) || micromamba create -q -y -p $(abspath $(@D)) -c conda-forge python=3.14 pip
	$(@D)/bin/python -m pip install -q --no-compile --root-user-action=ignore -r $<
	@cp $< $@

## Test discovery in a real Home Assistant
test-home-assistant: packages-test $(BUILD)/camstat $(HOME_ASSISTANT)/requirements.txt
	CAMSTAT=$(abspath $(BUILD)/camstat) HOME_ASSISTANT=$(abspath $(HOME_ASSISTANT)) \
	    PYTHONPATH=tests/e2e $(PYTHON) -m pytest -q -s tests/home_assistant
