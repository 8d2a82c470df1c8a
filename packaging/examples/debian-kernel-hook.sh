#!/bin/sh
# Repacks each kernel that Debian installs. Copy this to /etc/kernel/postinst.d/00-piggy.
# The kernel's package calls it with the version and, usually, the file.
kernel=${2:-/boot/vmlinuz-$1}

# A failure leaves Debian's own file, which boots, so it must not stop the installation.
# Standard output belongs to debconf.
piggy pack "$kernel" -o "$kernel" >&2 || echo "piggy: $kernel is left as it was" >&2
