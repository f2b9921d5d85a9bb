#!/bin/bash
# Runs a command on this checkout in Debian 12 or 13, whatever this machine runs. The root is made
# on first use, and keeps the packages that are installed in it. Needs root, or sudo.
#
# usage: in-debian.sh [--share FOLDER]... 12|13 COMMAND...
#
# The command sees the checkout, /tmp and each shared folder at their own paths. $BUILD is
# build/debian12 or build/debian13, so that the objects of two releases never mix.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd -P)
# shellcheck source=packaging/cache.sh
. "$checkout/packaging/cache.sh"
# shellcheck source=packaging/release.sh
. "$checkout/packaging/release.sh"

if ((EUID != 0)); then
    trap 'sudo chown -R --from=0 "$EUID:$(id -g)" "$checkout"' EXIT
    sudo --preserve-env=CI,WERROR "$0" "$@"
    exit
fi

shares=(--share /tmp --share "$checkout")
while [[ ${1:-} == --share ]]; do
    shares+=(--share "$2")
    shift 2
done
if (($# < 2)); then
    echo "usage: in-debian.sh [--share FOLDER]... 12|13 COMMAND..." >&2
    exit 64
fi
release=$1
codename=$(codename_of "$release")
root=$cache/debian$release

# A linked worktree keeps its repository in another folder.
if [[ -f $checkout/.git ]]; then
    shares+=(--share "$(git -C "$checkout" rev-parse --path-format=absolute --git-common-dir)")
fi

bootstrap() {
    "$checkout/packaging/install-packages.sh" roots
    "$checkout/cross/bootstrap.sh" "$release" "$root" --include=make,git
    # The checkout may belong to the user who ran sudo.
    git config --file "$root/etc/gitconfig" safe.directory '*'
}

cached "$root" "layout 1: $codename" bootstrap
exec "$checkout/cross/enter.sh" "${shares[@]}" "$root" "BUILD=build/debian$release" \
    "CAMSTAT=$checkout/build/debian$release/camstat" "${@:2}"
