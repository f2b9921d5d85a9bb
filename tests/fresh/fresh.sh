#!/bin/bash
# Clones HEAD into a temporary Debian of this machine's release, which has only make and git, and
# runs the README's two commands there. No test may be skipped. Needs root.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=packaging/release.sh
. packaging/release.sh

root=$(mktemp -d -p /var/tmp)
trap 'rm -rf --one-file-system "$root"' EXIT
cross/bootstrap.sh "$(this_release)" "$root" --include=make,git
git bundle create --quiet "$root/camstat.bundle" HEAD

CI=true WERROR=1 cross/enter.sh "$root" sh -exc '
    git -c advice.detachedHead=false clone --quiet /camstat.bundle /root/camstat
    cd /root/camstat
    make 2>&1 | grep "make packages"
    make demo DURATION=3
    make test'
