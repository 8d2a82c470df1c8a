#!/bin/sh
# Repacks the kernels in Buildroot's images folder, which is the first argument. List this in
# BR2_ROOTFS_POST_IMAGE_SCRIPT, before any script that builds a disk image.
set -eu
cd "$1"

found=false
# With an appended device tree, the kernel is named zImage.BOARD or uImage.BOARD.
for kernel in zImage zImage.* uImage uImage.*; do
    [ -f "$kernel" ] || continue
    # Files such as zImage.sha256 are no kernels. The magic numbers of the two formats tell.
    case "$(od -An -v -tx1 -N40 "$kernel" | tr -d ' \n')" in
    27051956* | *18286f01) ;;
    *) continue ;;
    esac
    piggy pack "$kernel" -o "$kernel"
    for sum in md5 sha1 sha256 sha512; do
        [ ! -f "$kernel.$sum" ] || "${sum}sum" "$kernel" >"$kernel.$sum"
    done
    found=true
done
$found || { echo "$0: there is no zImage or uImage in $1" >&2 && exit 1; }
