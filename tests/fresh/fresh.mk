# The committed tree, as a newcomer meets it: in a minimal Debian that has only make and git.
.PHONY: test-fresh

test-fresh: packages-cross
	tests/fresh/fresh.sh
