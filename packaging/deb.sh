#!/bin/bash
# Makes a Debian package of a tree that `make install PREFIX=/usr` filled.
# Usage: deb.sh ROOT VERSION MAINTAINER OUTPUT_FOLDER
set -euo pipefail
root=$(realpath "$1") version=$2 maintainer=$3
architecture=$(dpkg --print-architecture)
package=$4/piggy_${version}_$architecture.deb

mkdir "$root/DEBIAN"
strip --remove-section=.comment "$root/usr/bin/piggy"
mv "$root"/usr/share/doc/piggy/{CHANGELOG.md,changelog}
gzip -9n "$root/usr/share/man/man1/piggy.1" "$root/usr/share/doc/piggy/changelog"

# dpkg-shlibdeps insists on running in a source package.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/debian"
touch "$scratch/debian/control"
depends=$(cd "$scratch" && dpkg-shlibdeps -O "$root/usr/bin/piggy")

cat >"$root/DEBIAN/control" <<EOF
Package: piggy
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: u-boot-tools
Section: devel
Priority: optional
Description: packer of self-decompressing 32-bit ARM Linux kernels
 piggy turns a vmlinux, Image, zImage or uImage into a smaller or faster zImage
 that checks itself at boot. It needs no kernel tree and no cross toolchain.
EOF
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)
chmod -R u=rwX,go=rX "$root"

printf '  %-7s %s\n' DEB "$package"
dpkg-deb --root-owner-group --build "$root" "$package" >/dev/null
