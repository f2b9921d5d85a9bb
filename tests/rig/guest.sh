#!/bin/bash
# Runs a command as root in an emulated machine with a real Linux kernel, vivid and no network,
# and exits with its status (124: out of time; 125: the guest died).
#
# usage: guest.sh [--systemd] [--arch arm64|armhf] [--timeout SECONDS] [--out FOLDER] COMMAND...
#
# The guest sees this machine's programs (an ARM guest, the sysroot's) and starts in this checkout,
# read-only, at the same path. It inherits CI and the CAMSTAT* variables. What it writes is gone at
# the end, except under /out (FOLDER, by default build/guest) and /cache, for compiled kernels.
set -euo pipefail
rig=$(cd "$(dirname "$0")" && pwd -P)
checkout=$(cd "$rig/../.." && pwd -P)
# shellcheck source=packaging/cache.sh
. "$checkout/packaging/cache.sh"

arch=amd64 seconds=900 out=$checkout/build/guest boot=
while [[ ${1:-} == --* ]]; do
    case $1 in
    --systemd) boot="rig.systemd systemd.show_status=0" ;;
    --arch) arch=$2 && shift ;;
    --timeout) seconds=$2 && shift ;;
    --out) out=$2 && shift ;;
    *) echo "guest.sh: no option $1" >&2 && exit 64 ;;
    esac
    shift
done

case $arch in
amd64) qemu=(qemu-system-x86_64 -cpu max -vga none) console=ttyS0 ;;
arm64) qemu=(qemu-system-aarch64 -M virt -cpu cortex-a53) console=ttyAMA0 ;;
armhf) qemu=(qemu-system-arm -M "virt,highmem=off" -cpu cortex-a7) console=ttyAMA0 ;;
*) echo "guest.sh: --arch is amd64, arm64 or armhf" >&2 && exit 64 ;;
esac
root=
[[ $arch == amd64 ]] || root=$("$checkout/cross/sysroot.sh" "$arch")
kernel=$("$rig/kernel.sh" "$arch")

quote() {
    printf "'%s' " "${@//\'/\'\\\'\'}"
}

write_job() {
    echo "export XDG_CACHE_HOME=/cache"
    for name in "${!CAMSTAT@}" ${CI:+CI}; do
        echo "export $(quote "$name=${!name}")"
    done
    echo "cd $(quote "$checkout") && exec $(quote "$@")"
}

share() {
    qemu+=(-virtfs "local,mount_tag=$1,path=${2//,/,,},security_model=none,multidevs=remap${3:-}")
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$rig"/{init,units,masked-units} "$scratch"
write_job "$@" > "$scratch/job"
echo "$checkout" > "$scratch/checkout"
# Linux unpacks one archive after another.
(cd "$scratch" && find init units masked-units job checkout | cpio --quiet -o -H newc) |
    cat "$kernel/initramfs.cpio" - > "$scratch/initramfs"

mkdir -p "$out" "$cache/guest-$arch"
rm -f "$out/status"
share usr "$root/usr" ,readonly=on
share etc "$root/etc" ,readonly=on
share dpkg "$root/var/lib/dpkg" ,readonly=on
share modules "$kernel/lib/modules" ,readonly=on
share checkout "$checkout" ,readonly=on
share out "$out"
share cache "$cache/guest-$arch"

timeout --foreground "$seconds" "${qemu[@]}" -accel tcg,thread=multi -smp 2 -m 2048 -nic none \
    -display none -monitor none -serial stdio -no-reboot \
    -kernel "$kernel/vmlinuz" -initrd "$scratch/initramfs" \
    -append "console=$console quiet loglevel=1 panic=-1 mitigations=off $boot" < /dev/null |
    sed -u 's/\r//g'
exit "$(cat "$out/status" 2> /dev/null || echo 125)"
