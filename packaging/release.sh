# shellcheck shell=bash
# Sourced by the scripts that need to know which Debian they run on, or build for.

# usage: codename_of RELEASE
codename_of() {
    case $1 in
    12) echo bookworm ;;
    13) echo trixie ;;
    *) echo "There is no release '$1' to build for. Give 12 or 13." >&2 && return 64 ;;
    esac
}

# Prints 12 or 13 on Debian, and on the systems that keep its codenames, such as Raspberry Pi OS.
# Any other system gives its own name and version, as in ubuntu24.04.
this_release() (
    # shellcheck source=/dev/null
    . /etc/os-release
    case ${VERSION_CODENAME:-} in
    bookworm) echo 12 ;;
    trixie) echo 13 ;;
    *) echo "${ID//[^a-z0-9]/}${VERSION_ID:-}" ;;
    esac
)
