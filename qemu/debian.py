"""Debian's kernels and device trees, as real inputs."""
import functools
import lzma
import re
from pathlib import Path

from qemu.build import built

INSTALLER = Path("/usr/lib/debian-installer/images/12")
ARMHF = INSTALLER / "armhf/text/debian-installer/armhf"


def kernel(flavour: str) -> Path:
    """The zImage of armmp (ARMv7), armmp-lpae or marvell (ARMv5)."""
    if flavour == "armmp":
        return ARMHF / "vmlinuz"
    if flavour == "marvell":
        return max(INSTALLER.glob("armel/kirkwood/vmlinuz-*"))
    return built(f"guest/vmlinuz-{flavour}")


def dtb(name: str) -> Path:
    return ARMHF / "dtbs" / f"{name}.dtb"


@functools.cache
def image(flavour: str) -> bytes:
    """The Image inside that zImage, found without piggy's help."""
    zimage = kernel(flavour).read_bytes()
    *_, stream = re.finditer(b"\xfd7zXZ\0", zimage)  # the wrapper's code holds the magic too
    return lzma.LZMADecompressor().decompress(zimage[stream.start():])
