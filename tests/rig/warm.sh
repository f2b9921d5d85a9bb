#!/bin/bash
# Runs a camstat command on this machine, at native speed, so that the kernels which it compiles
# land in the amd64 guest's /cache. Compiling them there takes many times as long.
# usage: [INTO=folder] warm.sh COMMAND...
set -euo pipefail
# shellcheck source=packaging/cache.sh
. "$(dirname "$0")/../../packaging/cache.sh"

# PoCL takes the guest's processor for a Haswell, whose code an older machine cannot run.
grep -qw avx2 /proc/cpuinfo || exit 0
XDG_CACHE_HOME=${INTO:-$cache/guest-amd64} POCL_LLVM_CPU_NAME=haswell POCL_KERNELLIB_NAME=avx2 \
    exec "$@" > /dev/null
