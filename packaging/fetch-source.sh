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
"$here/private-apt.sh" "$downloads/apt" source --download-only --only-source "$package" >/dev/null
dpkg-source -q --no-check -x ./*.dsc tree >/dev/null
rm -rf "${downloads:?}/$package"
mv tree "$downloads/$package"
