#!/bin/bash
# Installs a package in a temporary Debian of this release, whose root is then $CONTAINER, and runs a
# command on a network of its own that has only loopback. Needs root.
# usage: run.sh PACKAGE COMMAND...
# shellcheck disable=SC2016 # other shells expand these
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=packaging/release.sh
. packaging/release.sh

CONTAINER=$(mktemp -d)
trap 'rm -rf "$CONTAINER"' EXIT
mmdebstrap --quiet --variant=apt --include=systemd-sysv,dbus,sudo,ffmpeg \
    --customize-hook="upload $1 /camstat.deb" \
    --customize-hook='chroot "$1" apt-get install -qq /camstat.deb > /dev/null' \
    "$(codename_of "$(this_release)")" "$CONTAINER"

export CONTAINER PYTHONPATH=tests/e2e:tests/web
unshare --net sh -c 'ip link set lo up && exec "$@"' - "${@:2}"
