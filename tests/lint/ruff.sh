#!/bin/bash
# Runs a fixed version of ruff, which Debian 12 does not package, installing it on first use.
set -euo pipefail
# shellcheck source=packaging/cache.sh
. "$(dirname "$0")/../../packaging/cache.sh"

version=0.17.8
venv=$cache/ruff-$version

install_ruff() {
    /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet "ruff==$version"
}

cached "$venv" "$version" install_ruff
exec "$venv/bin/ruff" "$@"
