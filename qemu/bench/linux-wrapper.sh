#!/bin/bash
# Wraps an Image in Linux's own decompressor, without building a kernel, as FOLDER/CODEC.
# Usage: linux-wrapper.sh TARBALL IMAGE TEXT_OFFSET BSS_SIZE DEFCONFIG FOLDER CODEC...
set -euo pipefail
tarball=$1 image=$2 text_offset=$3 bss_size=$4 defconfig=$5 folder=$(realpath -m "$6")
shift 6
cross=${CROSS_COMPILE:-arm-none-eabi-}

mkdir -p "$folder"
scratch=$(mktemp -d -p "$folder")
trap 'rm -rf "$scratch"' EXIT
source=$scratch/source build=$scratch/build
mkdir "$source" "$build"

# Unpacks only what configuring and building the wrapper needs.
tar -C "$source" -xf "$tarball" --strip-components=1 --wildcards '*Kconfig*' \
    --no-wildcards-match-slash '*/'{Makefile,Kbuild,arch/arm,arch/x86/entry/syscalls} \
    '*/'{include,kernel,lib,scripts,tools}

kbuild() {
    MAKEFLAGS='' make -s -j"$(nproc)" -C "$build" -f "$source/Makefile" ARCH=arm \
        CROSS_COMPILE="$cross" TEXT_OFFSET="$text_offset" "$@"
}

# The wrapper's build reads only the bytes of vmlinux and the bounds of its bss.
"${cross}objcopy" -I binary -O elf32-littlearm --add-symbol __bss_start=0 \
    --add-symbol __bss_stop="$bss_size" "$image" "$build/vmlinux"
cat >"$build/wrapper.mk" <<'END'
wrapper: prepare
	$(MAKE) $(build)=arch/arm/boot arch/arm/boot/zImage
END
kbuild "$defconfig"
for codec; do
    "$source/scripts/config" --file "$build/.config" -d GCC_PLUGINS -d KERNEL_GZIP -d KERNEL_LZ4 \
        -d KERNEL_XZ -e "KERNEL_${codec^^}"
    kbuild olddefconfig
    kbuild -f wrapper.mk wrapper
    mv "$build/arch/arm/boot/zImage" "$folder/$codec"
done
