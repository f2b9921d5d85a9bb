#!/bin/bash
# Clones HEAD into a minimal Debian 12 and runs `make demo`, `make deb` and `make test` there. Then
# installs that package in a second one, which has none of the build's libraries, and runs it.
# Both are temporary. Needs root.
# shellcheck disable=SC2016 # mmdebstrap's shell expands $1, which is the new root
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git bundle create --quiet "$scratch/camstat.bundle" HEAD

enter='chroot "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin sh -exc'

mmdebstrap --variant=apt --include=make,git --format=null \
    --customize-hook="copy-in $scratch/camstat.bundle /" \
    --customize-hook="$enter 'git clone -q camstat.bundle /root/camstat
        cd /root/camstat
        make 2>&1 | grep \"make packages\"
        make demo DURATION=3
        make deb
        mv build/camstat_*.deb /camstat.deb
        make test'" \
    --customize-hook="copy-out /camstat.deb $scratch" bookworm

mmdebstrap --variant=apt --format=null \
    --customize-hook="copy-in $scratch/camstat.deb packaging/demo.sh /" \
    --customize-hook="$enter 'export DEBIAN_FRONTEND=noninteractive
        apt-get install -qq --no-install-recommends /camstat.deb > /dev/null
        runuser -u camstat -- camstat check -c /etc/camstat/camstat.conf > /dev/null
        apt-get install -qq --no-install-recommends mosquitto mosquitto-clients > /dev/null
        runuser -u camstat -- /demo.sh /usr/bin/camstat 3 pattern'" bookworm
