#!/bin/bash
# Runs halide_peer.py with a fixed version of Halide, installing that on first use.
set -euo pipefail
# shellcheck source=packaging/cache.sh
. "$(dirname "$0")/../../packaging/cache.sh"

version=21.0.0
venv=$cache/halide-$version

install_halide() {
    /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet "halide==$version"
}

cached "$venv" "$version" install_halide
HL_NUM_THREADS=1 exec "$venv/bin/python" "$(dirname "$0")/halide_peer.py" "$@"
