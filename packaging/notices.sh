#!/bin/bash
# Prints piggy's licence, and the notices of the libraries in the packer and its stubs.
# Usage: notices.sh ZLIB_TREE DTC_TREE NEWLIB_NOTICE
set -euo pipefail
zlib=$1 dtc=$2 newlib_notice=$3

heading() {
    printf '\n%s\n%s\n\n' "$1" "${1//?/=}"
}

cat <<'EOF'
The stub at the start of a packed image is made of piggy's own code and of the libraries from zlib
to newlib below. All ask only that you pass these notices on with the firmware that holds it. The
kernel keeps its own licence. The last section concerns only those who distribute the packer.
EOF

heading "piggy"
cat "$(dirname "$0")/../LICENSE"

heading "zlib"
cat "$zlib/LICENSE"

heading "LZMA SDK"
echo "Its author, Igor Pavlov, has placed it in the public domain."

heading "libfdt"
printf 'Offered under GPL-2.0-or-later or BSD-2-Clause, and used here under the second.\n\n'
grep -ho 'Copyright.*' "$dtc"/libfdt/{fdt,fdt_ro,fdt_rw,fdt_wip}.c "$dtc"/libfdt/*.h | LC_ALL=C sort -u
sed '1,/^Copyright (c) <year>/d' "$dtc/BSD-2-Clause"

heading "libgcc"
cat <<'EOF'
Copyright Free Software Foundation, Inc. Under the GNU General Public License, version 3 or later
(/usr/share/common-licenses/GPL-3), with the GCC Runtime Library Exception, version 3.1.
EOF

heading "newlib"
cat "$newlib_notice"

heading "Libraries that only the packer links"
cat <<'EOF'
liblzo2 is under the GNU General Public License, version 2 or later
(/usr/share/common-licenses/GPL-2). So a built packer, which links it, may be distributed only on
the terms of that licence, with its source. No part of liblzo2 goes into an image.

The others are libelf (LGPL-3.0-or-later or GPL-2.0-or-later), libgomp (as libgcc), libdeflate
(MIT), liblzma (public domain or 0BSD), liblz4 (BSD-2-Clause), libzstd (BSD-3-Clause), libmd (BSD
and public domain) and the C library. Their notices come with them.
EOF
