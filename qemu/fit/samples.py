"""The Images to fit to: pieces of Debian's installer, each rich in one thing that kernels hold."""
import gzip
import lzma
from pathlib import Path

from qemu import debian
from qemu.bench.kernels import CORES, Kernel
from qemu.boards import KIB, MIB
from qemu.sample import TEXT_OFFSET

PIECE = 384 * KIB
# Half a kernel, with far matches. It gives each codec's usual ratio; slow ones do not boot it.
LARGE = "large"


def piece(flavour: str, percent: int, size: int = PIECE) -> bytes:
    """From so far into one of Debian's kernels."""
    image = debian.image(flavour)
    start = len(image) * percent // 100 & -KIB
    return image[start:start + size]


def initrd() -> bytes:
    """In gzip."""
    return debian.kernel("armmp").with_name("initrd.gz").read_bytes()


def thumb_code(size: int = PIECE) -> bytes:
    """Debian has no Thumb-2 kernel, but its C library for armhf is Thumb-2."""
    archive = gzip.decompress(initrd())
    start = archive.index(b"\x7fELF", archive.index(b"/libc.so.6\0")) + 128 * KIB
    return archive[start:start + size]


def as_kernel(name: str, image: bytes, folder: Path) -> Kernel:
    (folder / name).write_bytes(image)
    return Kernel(name, tuple(CORES), folder / name, TEXT_OFFSET, 0)


def samples(folder: Path) -> list[Kernel]:
    code = piece("marvell", 40, 48 * KIB)
    images = {
        "small": code,
        "ARMv5-code": piece("marvell", 25),
        "ARMv7-code": piece("armmp", 30),
        "Thumb-2-code": thumb_code(),
        "constants": piece("marvell", 72),
        "strings": piece("armmp", 70),
        "variables": piece("armmp", 94, 2 * PIECE),
        "padding": code + bytes(2 * MIB),
        "gzip-data": code + initrd()[MIB:MIB + PIECE],
        "xz-data": code + lzma.compress(piece("armmp", 10, 2 * PIECE)),
        # Just uneven enough that the codecs code it, where they store the two above.
        "uneven-noise": code + bytes(byte % 240 for byte in initrd()[2 * MIB:2 * MIB + PIECE]),
        LARGE: b"".join(piece("marvell", percent, 256 * KIB) for percent in range(0, 96, 6)),
    }
    return [as_kernel(name, image, folder) for name, image in images.items()]
