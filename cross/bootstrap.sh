#!/bin/bash
# Fills a folder with a minimal Debian for cross/enter.sh. Needs root.
# usage: bootstrap.sh 12|13 FOLDER [OPTION OF MMDEBSTRAP...]
set -euo pipefail
# shellcheck source=packaging/release.sh
. "$(dirname "$0")/../packaging/release.sh"

codename=$(codename_of "$1")
root=$2

# Such a root can be made again, so dpkg need not wait for the disk.
mmdebstrap --quiet --variant=apt --include=mount --dpkgopt=force-unsafe-io "${@:3}" \
    "$codename" "$root"

# The root shares this machine's network, so its packages must not start their services.
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
