#!/bin/bash
# Unpacks a Debian source package into DOWNLOADS/PACKAGE.
# Usage: fetch-source.sh DOWNLOADS PACKAGE
set -euo pipefail
downloads=$(realpath -m "$1") package=$2
here=$(dirname "$(realpath "$0")")

mkdir -p "$downloads"
scratch=$(mktemp -d -p "$downloads")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
if ! "$here/private-apt.sh" "$downloads/apt" source --download-only --only-source "$package" \
    >/dev/null 2>errors; then
    cat <<EOF
Cannot fetch the source of $package from a Debian mirror:
    $(head -n 1 errors)
Do one of these:
- Build from the release archive, piggy-VERSION.tar.gz, which needs no network. 'make dist'
  writes it on a machine that has one.
- Name source trees that you have: make ZLIB_SRC=DIR LZMA_SDK_SRC=DIR DTC_SRC=DIR
- On Debian, connect to the network, run 'apt-get update' as root, and try again.
docs/building.md has the versions and their origins.
EOF
    exit 1
fi >&2
dpkg-source -q --no-check -x ./*.dsc tree >/dev/null
rm -rf "${downloads:?}/$package"
mv tree "$downloads/$package"
