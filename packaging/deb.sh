#!/bin/bash
# Builds the Debian package from a copy of the sources, and leaves it in FOLDER.
# usage: deb.sh FOLDER VERSION ARCH
set -euo pipefail
umask 022

folder=$1 version=$2 arch=$3
stage=$folder/deb-$arch/camstat
package=camstat_${version}_$arch.deb

# The objects stay, and the sources keep their times, so that the next build is short.
mkdir -p "$stage"
find "$stage" -mindepth 1 -maxdepth 1 ! -name build -exec rm -r {} +
cp -a Makefile README.md CHANGELOG.md src cl config docs systemd packaging packaging/debian "$stage"
cp LICENSE "$stage/debian/copyright"
cat > "$stage/debian/changelog" << END
camstat ($version) unstable; urgency=medium

  * See CHANGELOG.md.

 -- $(sed -n 's/^Maintainer: //p' packaging/debian/control)  $(date -Rur CHANGELOG.md)
END

if [[ $arch != "$(dpkg --print-architecture)" ]]; then
    SYSROOT=$(cross/sysroot.sh "$arch")
    export SYSROOT
fi
# Without the calling make's variables, which would override the package's own.
(cd "$stage" && env -u MAKEFLAGS -u BUILD DEB_BUILD_OPTIONS="terse noautodbgsym nocheck" \
    dpkg-buildpackage --build=binary --host-arch "$arch" --no-sign --no-pre-clean \
    --no-check-builddeps)
# Only the newest stays, so that camstat_*_ARCH.deb names one file.
rm -f "$folder"/camstat_*_"$arch".deb
mv "$stage/../$package" "$folder"
echo "Built $folder/$package"
