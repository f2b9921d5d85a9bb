#!/bin/bash
# Runs a command in another root folder. The mounts are in a namespace of its own, so this machine
# never sees them, and they end with the command. Needs root.
#
# usage: enter.sh [--share FOLDER]... ROOT COMMAND...
#
# A shared folder appears there at its own path. The command starts in the current folder if that
# was shared. It gets a clean environment, but for the variables that are listed below.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [[ $1 != --unshared ]]; then
    exec unshare --mount "$0" --unshared "$@"
fi
shift

shared=(/dev /proc /sys)
while [[ $1 == --share ]]; do
    shared+=("$(realpath "$2")")
    shift 2
done
root=$1
shift

mount --bind "$root" "$root"
for folder in "${shared[@]}"; do
    mkdir -p "$root$folder"
    mount --rbind "$folder" "$root$folder"
done
# Other commands may be running in the same root, so a file that is right is left alone.
for file in /etc/resolv.conf /etc/hosts; do
    cmp --silent "$file" "$root$file" || cp --remove-destination "$file" "$root$file"
done

environment=(HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin)
for name in TERM CI WERROR http_proxy https_proxy no_proxy; do
    if [[ -v $name ]]; then
        environment+=("$name=${!name}")
    fi
done

start=$(pwd -P)
if [[ ! -d $root$start ]]; then
    start=/
fi

# Not chroot, under which Linux refuses the user namespaces that some tests make.
cd "$root"
pivot_root . mnt
hash -r
umount --lazy /mnt
exec env --ignore-environment --chdir="$start" "${environment[@]}" "$@"
