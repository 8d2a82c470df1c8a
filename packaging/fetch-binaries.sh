#!/bin/bash
# Unpacks Debian's packages for ARM into FOLDER. A package is named as for apt-get, such as
# kexec-tools:armhf/bookworm. NAME@depends stands for what the metapackage NAME depends on.
# Usage: fetch-binaries.sh DOWNLOADS FOLDER PACKAGE...
set -euo pipefail
downloads=$(realpath -m "$1") folder=$(realpath -m "$2")
shift 2
private_apt=$(dirname "$(realpath "$0")")/private-apt.sh

mkdir -p "$downloads"
scratch=$(mktemp -d -p "$downloads")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
for package; do
    "$private_apt" "$downloads/apt" download "${package%@depends}"
    if [[ $package == *@depends ]]; then
        package=$(dpkg-deb --field ./*.deb Depends)
        rm ./*.deb
        "$private_apt" "$downloads/apt" download "${package%% *}:armhf"
    fi
    # Kernel modules are large, and no test loads one.
    dpkg-deb --fsys-tarfile ./*.deb | tar -x --one-top-level=tree --exclude='*.ko'
    rm ./*.deb
done
# Another build that shares DOWNLOADS may have been quicker.
mv -T tree "$folder" 2>/dev/null || [[ -d $folder ]]
