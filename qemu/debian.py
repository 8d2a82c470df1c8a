"""Debian's kernels and device trees, as real inputs."""
import functools
import lzma
import re
from pathlib import Path

from qemu.build import built


def installer(architecture: str) -> Path:
    """The folder of Debian 12's network installer for armhf or armel."""
    return built(f"guest/installer-{architecture}")


def _armhf() -> Path:
    return installer("armhf") / "text/debian-installer/armhf"


def kernel(flavour: str) -> Path:
    """The zImage of armmp (ARMv7), armmp-lpae or marvell (ARMv5)."""
    if flavour == "armmp":
        return _armhf() / "vmlinuz"
    if flavour == "marvell":
        return max(installer("armel").glob("kirkwood/vmlinuz-*"))
    return built(f"guest/vmlinuz-{flavour}")


def dtb(name: str) -> Path:
    return _armhf() / "dtbs" / f"{name}.dtb"


@functools.cache
def image(flavour: str) -> bytes:
    """The Image inside that zImage, found without piggy's help."""
    zimage = kernel(flavour).read_bytes()
    *_, stream = re.finditer(b"\xfd7zXZ\0", zimage)  # the wrapper's code holds the magic too
    return lzma.LZMADecompressor().decompress(zimage[stream.start():])
