# The prerequisite packages-PURPOSE installs what is missing for a purpose of packages.txt,
# along with what every build needs.
.PHONY: packages

## Install the compiler and the libraries, with apt
packages: packages-compiler

packages-%:
	@packaging/install-packages.sh compiler libraries video opencl $*
