#!/bin/bash
# Runs a cross-built program under qemu-user, with the sysroot's own PoCL. There is no V4L2 there.
# usage: run.sh arm64|armhf PROGRAM [ARGUMENT...]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=packaging/cache.sh
. "$here/../packaging/cache.sh"

case $1 in
arm64) triplet=aarch64-linux-gnu qemu=(qemu-aarch64 -cpu cortex-a53) ;;
# camstat trims the pages that smaps lists, which are QEMU's own. -B puts those out of its reach.
armhf) triplet=arm-linux-gnueabihf qemu=(qemu-arm -cpu "${ARMHF_CPU:-cortex-a7}" -B 0x100000000) ;;
*) echo "run.sh: the first argument is arm64 or armhf" >&2 && exit 64 ;;
esac
sysroot=$("$here/sysroot.sh" "$1")

# PoCL runs `ld` for each kernel, and looks in COMPILER_PATH first.
export COMPILER_PATH=$here/linker CROSS_TRIPLET=$triplet CROSS_SYSROOT=$sysroot
export OCL_ICD_VENDORS=$sysroot/etc/OpenCL/vendors/pocl.icd
# The guest of the same architecture finds these kernels compiled.
export XDG_CACHE_HOME=$cache/guest-$1
ulimit -c 0
# By LD_LIBRARY_PATH, PoCL's own path is a real one here, and it finds its kernel library.
# OpenCV's BLAS and LAPACK lack their usual links, since no package's scripts have run.
libraries=$sysroot/usr/lib/$triplet
exec "${qemu[@]}" -L "$sysroot" -E "LD_LIBRARY_PATH=$libraries:$libraries/blas:$libraries/lapack" \
    "${@:2}"
