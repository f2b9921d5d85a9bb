#!/bin/bash
# Runs a command in namespaces of its own, in which ARM programs start through qemu as if they were
# native. The rest of this machine is not affected. Needs root, and Linux 6.7 or later.
# usage: emulate.sh arm64|armhf COMMAND...
set -euo pipefail

# Root has the right to map every user to itself, but only from outside the new namespace.
map_users_of() {
    until [[ $(readlink "/proc/$1/ns/user") != "$(readlink /proc/self/ns/user)" ]]; do
        sleep 0.01
    done
    cat /proc/self/gid_map > "/proc/$1/gid_map"
    cat /proc/self/uid_map > "/proc/$1/uid_map"
}

if [[ $1 != --unshared ]]; then
    ((EUID == 0)) || { echo "emulate.sh needs root." >&2 && exit 77; }
    map_users_of $$ &
    exec unshare --user --mount --keep-caps "$0" --unshared "$@"
fi
shift
until grep -q . /proc/self/uid_map; do
    sleep 0.01
done

# An ELF header gives the word size at byte 4, and the machine at byte 18.
case $1 in
arm64) qemu=qemu-aarch64 word_size='\x02' machine='\xb7\x00' ;;
armhf) qemu=qemu-arm word_size='\x01' machine='\x28\x00' ;;
*) echo "emulate.sh: the first argument is arm64 or armhf" >&2 && exit 64 ;;
esac
any=$(printf '\\x00%.0s' {5..17})
magic="\\x7fELF$word_size$any$machine"
mask="\\xff\\xff\\xff\\xff\\xff$any\\xff\\xff"
interpreter=$(command -v "$qemu-static" || command -v "$qemu")

# A mount in a user namespace gets a table of its own; older kernels refuse it. With the flag F,
# the interpreter is opened now, and so is also found from another root.
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
echo ":$qemu:M::$magic:$mask:$interpreter:F" > /proc/sys/fs/binfmt_misc/register
exec "${@:2}"
