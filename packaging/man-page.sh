#!/bin/bash
# Prints the man page, made from the packer's own --help so that the two cannot differ.
# Usage: man-page.sh PIGGY
set -euo pipefail
piggy=$1

help() {
    "$piggy" "$@" --help | sed 's/\\/\\e/g; s/-/\\-/g'
}

cat <<EOF
.TH PIGGY 1 "" "$("$piggy" --version)"
.SH NAME
piggy \- make and read self-decompressing 32-bit ARM Linux kernels
.SH SYNOPSIS
$(help | sed -n 's/^Usage: piggy/.B piggy\n/p' | sed 's/^ //')
.SH DESCRIPTION
.B piggy
compresses a kernel and puts in front of it a stub that, at boot, checks the image, moves what
stands in the kernel's way, decompresses the kernel and enters it.
It needs no kernel tree and no cross toolchain.
.PP
Numbers are decimal or 0x hex, with an optional K, M or G.
.SH COMMANDS
EOF

for command in $(help | awk '/^Commands:/, /^$/ { if (/^  /) print $1 }'); do
    help "$command" | awk '
        sub(/^Usage: /, "") { print ".SS " $0; next }
        /^Options:|^$/      { next }
        /^Example:/         { print ".PP\n" $0 "\n.RS\n.EX"; in_example = 1; next }
        in_example          { sub(/^ +/, ""); print "\\&" $0; next }
        match($0, /^  (\\-., )?\\-\\-[^ ]+( [A-Z][^ ]*)?/) {
            print ".TP\n.B " substr($0, 3, RLENGTH - 2)
            $0 = substr($0, RLENGTH + 1)
        }
                            { sub(/^ +/, ""); print "\\&" $0 }
        END                 { print ".EE\n.RE" }'
done

cat <<'EOF'
.SH EXIT STATUS
0 when done, 1 when the input was refused or the work failed, 2 for wrong usage.
After a failure, an older output file is as it was.
.SH ENVIRONMENT
.TP
.B SOURCE_DATE_EPOCH
The time to write in a uImage's header.
.TP
.B OMP_NUM_THREADS
The number of threads that compress.
The output does not depend on it.
.SH SEE ALSO
.BR mkimage (1),
and the manual in
.I share/doc/piggy
under the installation prefix.
EOF
