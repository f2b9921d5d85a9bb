#!/bin/bash
# Runs an arm64 build of camstat under qemu, on Mesa's OpenCL driver for a GPU that is not there.
# Kernels are compiled and never executed. Mesa's statistics for them go to stderr.
# usage: mesa.sh trixie|trixie-backports g31|g52|g57|g610|t860|a630|... CAMSTAT_ARGUMENT...
set -euo pipefail
top=$(realpath "$(dirname "$0")/../..")
# shellcheck source=packaging/cache.sh
. "$top/packaging/cache.sh"

suite=$1 gpu=$2
sysroot=$cache/mesa-$suite
libraries=$sysroot/usr/lib/aarch64-linux-gnu
build=${BUILD:-$top/build}/mesa-$suite
cc=(clang --target=aarch64-linux-gnu)
mapfile -t packages < <("$top/packaging/install-packages.sh" --list libraries)
packages+=(mesa-opencl-icd mesa-drm-shim libgcc-14-dev)

# With lists of its own, so that this machine's are untouched.
get() {
    apt-get -qq -o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts=- \
        -o Dir::Etc::trusted=/usr/share/keyrings/debian-archive-keyring.gpg -o Dir::State="$PWD" \
        -o Dir::State::status="$PWD/status" -o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" \
        -o APT::Architecture=arm64 -o APT::Architectures=arm64,amd64 "$@"
}

# Only Debian's arm64 build of Mesa has panfrost.
unpack() {
    mkdir -p "$sysroot"/apt/{lists,archives}/partial
    cd "$sysroot/apt"
    touch status
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
    printf 'deb %s %s main\n' "$mirror" trixie "$mirror" trixie-backports > sources.list
    get update
    get install --download-only --no-install-recommends -t "$suite" "${packages[@]}"
    get download qemu-user:amd64
    for deb in archives/*.deb qemu-user_*.deb; do
        dpkg-deb -x "$deb" "$sysroot"
    done
    cd "$sysroot"
    rm -r apt
    find . -type l -lname '/*' | while read -r link; do
        ln -sfnr "$sysroot$(readlink "$link")" "$link"
    done
    ln -sfn usr/lib lib
    ln -sfnr usr/lib/llvm-*/lib usr/lib/lib # where Mesa looks for clang's headers
    echo "$libraries/libRusticlOpenCL.so.1" > rusticl.icd
}

case $gpu in
g31) driver=panfrost id=7093 ;;
g52) driver=panfrost id=7212 ;;
g57) driver=panfrost id=9093 ;;
g610) driver=panfrost id=a867 ;;
t860) driver=panfrost id=860 ;;
a[0-9]*) driver=freedreno id=${gpu#a} ;;
*) echo "There is no GPU named $gpu; the top of $0 lists them" >&2 && exit 64 ;;
esac

cached "$sysroot" "${packages[*]}" unpack
env -u MAKEFLAGS make -s -j"$(nproc)" -C "$top" BUILD="$build" CC="${cc[*]}" CFLAGS='-O0 -w' \
    LDFLAGS=-fuse-ld=lld SYSROOT="$sysroot" > /dev/null
"${cc[@]}" --sysroot="$sysroot" -fuse-ld=lld -shared -fPIC -D_GNU_SOURCE \
    -DCL_TARGET_OPENCL_VERSION=120 -o "$build/shim.so" "$top/tests/gpus/shim.c"

CACHE_DIRECTORY=$(mktemp -d)
trap 'rm -r "$CACHE_DIRECTORY"' EXIT
ulimit -c 0
export CACHE_DIRECTORY OCL_ICD_VENDORS=$sysroot/rusticl.icd RUSTICL_ENABLE=$driver PAN_GPU_ID=$id \
    FD_GPU_ID=$id MESA_SHADER_CACHE_DISABLE=true RUSTICL_DEBUG=no_variants \
    BIFROST_MESA_DEBUG=shaderdb MIDGARD_MESA_DEBUG=shaderdb IR3_SHADER_DEBUG=cs FD_MESA_DEBUG=serialc
"$sysroot/usr/bin/qemu-aarch64" -cpu cortex-a76 -L "$sysroot" -E LD_LIBRARY_PATH="$libraries" \
    -E LD_PRELOAD="$build/shim.so:$libraries/lib${driver}_noop_drm_shim.so:libdrm.so.2" \
    "$build/camstat" "${@:3}"
