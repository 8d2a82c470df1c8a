#!/bin/bash
# Finds the packages of packages.txt that are missing for the given purposes. `check` names them
# and fails; `install` installs them. Where there is no dpkg, both leave it to the user.
# Usage: packages.sh check|install PURPOSE...
set -euo pipefail
action=$1
shift
list=$(dirname "$0")/../packages.txt
command -v dpkg-query >/dev/null || exit 0

mapfile -t wanted < <(awk -v purposes=" $* " \
    'NF && index(purposes, " " $1 " ") { for (i = 2; i <= NF; i++) print $i }' "$list" | sort -u)
mapfile -t missing < <(printf '%s\n' "${wanted[@]}" | grep -vxFf <(
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'))
((${#missing[@]})) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
if [[ $action == check ]]; then
    echo "Packages are missing. Install them with:"
    echo "   " "${as_root[@]}" apt-get install "${missing[@]}"
    echo "If you have them from another source, add CHECK_PACKAGES=no to the make command."
    exit 1
fi >&2

echo "Installing with apt-get${as_root:+, through sudo}: ${missing[*]}"
"${as_root[@]}" apt-get -qq update
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o Dpkg::Use-Pty=0 install --no-install-recommends "${missing[@]}" >/dev/null
