#!/bin/bash
# Prints the notices of the libraries that are compiled into the packer and its stubs.
# Usage: notices.sh ZLIB_TREE DTC_TREE
set -euo pipefail
zlib=$1 dtc=$2

heading() {
    printf '\n%s\n%s\n\n' "$1" "${1//?/=}"
}

echo "piggy, and the images that it makes, contain code from the following libraries."

heading "zlib"
cat "$zlib/LICENSE"

heading "LZMA SDK"
echo "Its author, Igor Pavlov, has placed it in the public domain."

heading "libfdt"
printf 'Offered under GPL-2.0-or-later or BSD-2-Clause, and used here under the second.\n\n'
grep -ho 'Copyright.*' "$dtc"/libfdt/*.[ch] | LC_ALL=C sort -u
sed '1,/^Copyright (c) <year>/d' "$dtc/BSD-2-Clause"

heading "libgcc"
cat <<'EOF'
Copyright Free Software Foundation, Inc. Under the GNU General Public License, version 3 or later
(/usr/share/common-licenses/GPL-3), with the GCC Runtime Library Exception, version 3.1.
EOF

heading "newlib"
cat /usr/share/doc/libnewlib-arm-none-eabi/copyright
