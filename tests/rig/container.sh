#!/bin/bash
# Installs a package in a temporary Debian, whose root is then $CONTAINER, and runs a
# command on a network of its own that has only loopback. Needs root.
# usage: container.sh RELEASE PACKAGE COMMAND...
# shellcheck disable=SC2016 # other shells expand these
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=packaging/release.sh
. packaging/release.sh

CONTAINER=$(mktemp -d)
trap 'rm -rf "$CONTAINER"' EXIT
mmdebstrap --quiet --variant=apt --include=systemd-sysv,dbus,sudo,ffmpeg,curl \
    --customize-hook="upload $2 /camstat.deb" \
    --customize-hook='chroot "$1" apt-get install -qq /camstat.deb > /dev/null' \
    "$(codename_of "$1")" "$CONTAINER"

export CONTAINER
unshare --net sh -c 'ip link set lo up && exec "$@"' - "${@:3}"
