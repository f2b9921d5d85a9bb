# The prerequisite packages-PURPOSE installs what is missing for a purpose of packages.txt,
# along with what every build needs.
packages-%:
	@packaging/install-packages.sh compiler libraries opencl $*
