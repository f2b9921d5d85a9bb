#!/bin/bash
# Makes a Debian 12 sysroot, once, and prints its path. The packages are only unpacked: this needs
# no root, chroot or binfmt.
# usage: sysroot.sh arm64|armhf
set -euo pipefail
top=$(dirname "$0")/..
# shellcheck source=packaging/cache.sh
. "$top/packaging/cache.sh"

arch=$1
sysroot=$cache/sysroot-$arch
packages=$("$top/packaging/install-packages.sh" --list libraries video opencl sysroot | paste -sd,)

unpack() {
    # Unpacking leaves no database. dpkg-shlibdeps finds each library's package in DEBIAN instead.
    # shellcheck disable=SC2016 # mmdebstrap's shell expands them
    mmdebstrap --quiet --variant=extract --architectures="$arch" --include="$packages" \
        --extract-hook='mkdir "$1/DEBIAN" && for list in shlibs symbols; do
            for deb in "$1"/var/cache/apt/archives/*.deb; do
                dpkg-deb --info "$deb" $list 2> /dev/null || true
            done > "$1/DEBIAN/$list"; done' \
        bookworm "$sysroot"
    cd "$sysroot"
    mkdir -p var/lib/dpkg
    for folder in bin sbin lib; do
        cp -al "$folder" usr
        rm -r "$folder"
        ln -s "usr/$folder" "$folder"
    done
    # An absolute link would lead to this machine's file.
    find usr etc -type l -lname '/*' | while read -r link; do
        ln -sfnr "$sysroot$(readlink "$link")" "$link"
    done
}

cached "$sysroot" "layout 2: $packages" unpack
echo "$sysroot"
