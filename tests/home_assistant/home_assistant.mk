# Gives the discovery message to a real Home Assistant. It needs a newer Python than Debian's, which
# micromamba installs with it, once, in HOME_ASSISTANT (about 1 GB).
HOME_ASSISTANT ?= $(shell bash -c '. packaging/cache.sh && echo $$cache')/home-assistant

.PHONY: test-home-assistant install-home-assistant

# Every checkout shares it, so it goes by what the list says and not by its date.
install-home-assistant:
	@cmp -s tests/home_assistant/requirements.txt $(HOME_ASSISTANT)/requirements.txt || { \
	    command -v micromamba > /dev/null || { echo "This test needs micromamba on the PATH."; exit 1; }; \
	    test -d $(HOME_ASSISTANT) || \
	        micromamba create -q -y -p $(abspath $(HOME_ASSISTANT)) -c conda-forge python=3.14 pip && \
	    $(HOME_ASSISTANT)/bin/python -m pip install -q --no-compile --root-user-action=ignore \
	        -r tests/home_assistant/requirements.txt && \
	    cp tests/home_assistant/requirements.txt $(HOME_ASSISTANT); }

## Test discovery in a real Home Assistant
test-home-assistant: packages-test $(BUILD)/camstat install-home-assistant
	CAMSTAT=$(abspath $(BUILD)/camstat) HOME_ASSISTANT=$(abspath $(HOME_ASSISTANT)) \
	    PYTHONPATH=tests/e2e $(PYTHON) -m pytest -q -s tests/home_assistant
