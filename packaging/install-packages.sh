#!/bin/bash
# Installs the packages of packages.txt that this machine lacks.
# usage: install-packages.sh [--list] PURPOSE...      --list only prints their names
set -euo pipefail

list=$(dirname "$0")/packages.txt

packages_for() {
    for purpose; do
        sed -n "s/^$purpose: *//p" "$list" | grep . || {
            echo "$list has no purpose named '$purpose'" >&2
            return 1
        }
    done | tr -s ' ' '\n' | sort -u
}

# Counts what a package provides, since releases rename packages and keep the old name that way.
installed() {
    dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides}\n' |
        sed -n 's/([^)]*)//g; s/^installed //p' | tr -s ', ' '\n' | sort -u
}

if [[ ${1:-} == --list ]]; then
    packages_for "${@:2}"
    exit
fi

wanted=$(packages_for "$@")
if ! command -v apt-get > /dev/null; then
    echo "There is no apt here. Going on as if the equivalents of these were installed:" \
        "${wanted//$'\n'/ }" >&2
    exit
fi

# One at a time on each system, for the sake of a parallel make.
exec 9< /var/lib/dpkg
flock 9

mapfile -t missing < <(comm -23 <(echo "$wanted") <(installed))
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0)
if ((EUID != 0)); then
    if ! command -v sudo > /dev/null; then
        echo "Packages are missing, and so is sudo. As root, run:" >&2
        echo "    apt-get install --no-install-recommends ${missing[*]}" >&2
        exit 1
    fi
    apt=(sudo "${apt[@]}")
fi

echo "Installing the missing packages with apt-get: ${missing[*]}" >&2
# One unreachable source need not stop us: the install says so if it mattered.
"${apt[@]}" update >&2 9<&- || true
"${apt[@]}" install -y --no-install-recommends "${missing[@]}" > /dev/null 9<&-
