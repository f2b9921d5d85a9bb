#!/bin/bash
# Unpacks (never installs) Debian's kernel for a guest, once, and prints its folder, which holds
# vmlinuz, lib/modules and an initramfs that lacks only /init.
# usage: kernel.sh amd64|arm64|armhf
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
# shellcheck source=packaging/cache.sh
. "$(dirname "$0")/../../packaging/cache.sh"

arch=$1
kernel=$cache/kernel-$arch

# Only this guest gets v4l2loopback, which must be compiled against the kernel's headers.
unpack_amd64() {
    # A private index: the machine's own may be missing or stale, and only root can update it.
    mkdir -p apt/partial
    local index=(-o "Dir::State::Lists=$PWD/apt" -o "Dir::Cache=$PWD/apt") release
    apt-get -qq "${index[@]}" -o APT::Sandbox::User=root update || true
    release=$(apt-cache "${index[@]}" depends linux-image-amd64 |
        sed -n 's/.*Depends: linux-image-//p')
    apt-get -qq "${index[@]}" -o APT::Sandbox::User=root download "linux-image-$release" \
        "linux-headers-$release" "linux-headers-${release%-amd64}-common" \
        "linux-kbuild-$(cut -d. -f1,2 <<< "$release")" v4l2loopback-dkms busybox-static
    for package in ./*.deb; do
        dpkg -x "$package" .
    done

    local headers=$PWD/usr/src/linux-headers-$release module=("$PWD"/usr/src/v4l2loopback-*)
    sed -i "s# /usr/src/# $PWD/usr/src/#" "$headers/Makefile"
    env -i PATH="$PATH" make -s -C "$headers" M="${module[0]}" modules
    install -D -t "lib/modules/$release/extra" "${module[0]}/v4l2loopback.ko"
}

make_initramfs() {
    mkdir -p initramfs/{bin,modules}
    cp bin/busybox initramfs/bin
    # --show-depends only prints: nothing is loaded into this machine's kernel.
    modprobe -d . -S "$1" --show-depends -a virtio_pci 9pnet_virtio 9p overlay |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
        while read -r module; do
            cp "$module" initramfs/modules
            basename "$module" >> initramfs/modules/order
        done
    (cd initramfs && find . | cpio --quiet -o -H newc) > initramfs.cpio
}

prepare() {
    cd "$kernel"
    if [[ $arch == amd64 ]]; then
        unpack_amd64
    else
        mmdebstrap --quiet --variant=extract --architectures="$arch" \
            --include="linux-image-${arch/armhf/armmp},busybox-static" bookworm .
    fi
    local release
    release=$(ls lib/modules)
    depmod -b . "$release"
    mv "boot/vmlinuz-$release" vmlinuz
    make_initramfs "$release"
    rm -rf apt usr initramfs ./*.deb
}

cached "$kernel" "layout 1" prepare
echo "$kernel"
