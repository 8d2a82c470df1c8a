#!/bin/sh
# Repacks the kernels in Buildroot's images folder, which is the first argument. List this in
# BR2_ROOTFS_POST_IMAGE_SCRIPT, before any script that builds a disk image.
set -eu
cd "$1"

found=false
# With an appended device tree, the kernel is named zImage.BOARD or uImage.BOARD.
for kernel in zImage zImage.* uImage uImage.*; do
    [ -f "$kernel" ] || continue
    piggy pack "$kernel" -o "$kernel"
    found=true
done
$found || { echo "$0: there is no zImage or uImage in $1" >&2 && exit 1; }
