#!/bin/bash
# Wraps an Image in Linux's own decompressor, as FOLDER/NAME for each way to configure it.
# Usage: linux-wrappers.sh SOURCE IMAGE BSS_SIZE FOLDER NAME=[OPTION,...]...
set -euo pipefail
source=$1 image=$2 bss_size=$3 folder=$(realpath -m "$4")
shift 4
cross=${CROSS_COMPILE:-arm-none-eabi-}

mkdir -p "$folder"
build=$(mktemp -d -p "$folder")
trap 'rm -rf "$build"' EXIT

kbuild() {
    MAKEFLAGS='' make -s -C "$build" -f "$source/Makefile" ARCH=arm CROSS_COMPILE="$cross" \
        HOSTCFLAGS=-O0 "$@"
}

"${cross}objcopy" -I binary -O elf32-littlearm --add-symbol __bss_start=0 \
    --add-symbol __bss_stop="$bss_size" "$image" "$build/vmlinux"
# Of Linux's `prepare`, the wrapper needs only the generated headers.
cat >"$build/wrapper.mk" <<'END'
generated: archheaders asm-generic $(version_h) scripts_basic machine_types
	$(MAKE) $(build)=. include/generated/asm-offsets.h
machine_types: scripts_basic
	$(MAKE) $(build)=arch/arm/tools kapi
wrapper:
	$(MAKE) $(build)=arch/arm/boot arch/arm/boot/zImage
END
targets=(generated wrapper)
for variant; do
    IFS=, read -ra options <<<"${variant#*=}"
    printf 'CONFIG_%s=y\n' MMU ARCH_MULTIPLATFORM ARCH_MULTI_V7 AEABI AUTO_ZRELADDR KERNEL_GZIP \
        "${options[@]}" >"$build/wanted"
    kbuild KCONFIG_ALLCONFIG="$build/wanted" allnoconfig
    if grep -vxFf "$build/.config" "$build/wanted"; then
        echo "linux-wrappers.sh: Kconfig did not take the options above" >&2
        exit 1
    fi
    kbuild -f wrapper.mk "${targets[@]}"
    targets=(wrapper)
    mv "$build/arch/arm/boot/zImage" "$folder/${variant%%=*}"
done
