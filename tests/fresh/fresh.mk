# The committed tree, as a newcomer meets it: in a minimal Debian that has only make and git.
.PHONY: test-fresh

## Try the demo, the tests and the package in a minimal Debian; needs root
test-fresh: packages-cross
	tests/fresh/fresh.sh
