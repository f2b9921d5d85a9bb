#!/bin/bash
# Makes a sysroot of this machine's Debian release, once, and prints its path. The packages are only
# unpacked: this needs no root, chroot or binfmt.
# usage: sysroot.sh arm64|armhf
# SYSROOT_WITH=PURPOSE makes another, which has those packages of packages.txt and not camstat's.
set -euo pipefail
top=$(dirname "$0")/..
# shellcheck source=packaging/cache.sh
. "$top/packaging/cache.sh"
# shellcheck source=packaging/release.sh
. "$top/packaging/release.sh"

arch=$1
codename=$(codename_of "$(this_release)")
sysroot=$cache/sysroot-$arch${SYSROOT_WITH:+-$SYSROOT_WITH}
read -ra purposes <<< "${SYSROOT_WITH:-libraries video opencl sysroot}"
packages=$("$top/packaging/install-packages.sh" --list "${purposes[@]}" | paste -sd,)

unpack() {
    # Unpacking leaves no database. dpkg-shlibdeps finds each library's package in DEBIAN instead.
    # shellcheck disable=SC2016 # mmdebstrap's shell expands them
    mmdebstrap --quiet --variant=extract --architectures="$arch" --include="$packages" \
        --extract-hook='mkdir "$1/DEBIAN" && for list in shlibs symbols; do
            for deb in "$1"/var/cache/apt/archives/*.deb; do
                dpkg-deb --info "$deb" $list 2> /dev/null || true
            done > "$1/DEBIAN/$list"; done' \
        "$codename" "$sysroot"
    cd "$sysroot"
    mkdir -p var/lib/dpkg
    # Debian 12's packages still put files outside /usr.
    for folder in bin sbin lib; do
        if [[ -d $folder && ! -L $folder ]]; then
            cp -al "$folder" usr
            rm -r "$folder"
        fi
        ln -sfn "usr/$folder" "$folder"
    done
    # An absolute link would lead to this machine's file.
    find usr etc -type l -lname '/*' | while read -r link; do
        ln -sfnr "$sysroot$(readlink "$link")" "$link"
    done
}

cached "$sysroot" "layout 2: $codename $packages" unpack
echo "$sysroot"
