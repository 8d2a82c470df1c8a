"""A zImage around any Image, for each decoder that `piggy compare` knows."""
import json
import struct
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from qemu.bench.kernels import Kernel
from qemu.bench.measure import usage_of
from qemu.build import built

# As Linux's build runs them, and in the order of its Kconfig, where the last one chosen counts.
LINUX_TOOLS = {"gzip": "gzip -n -9", "lzma": "lzma -9",
               "xz": "xz -T1 --check=crc32 --arm --lzma2=dict=32MiB", "lzo": "lzop -9",
               "lz4": "lz4 -l -9"}
LINUX = "Linux "  # then a codec, in the name of a decoder
TABLE_POINTER, SIZE_WORD_POINTER = 0x38, 8  # in a zImage, and in that table


@dataclass(frozen=True)
class Wrapped:
    stream: Path
    boots: Mapping[str, tuple[Kernel, Path]]  # by core: the kernel with its text offset, and zImage


def _stream_range(zimage: Path) -> tuple[int, int]:
    facts = json.loads(subprocess.check_output([built("piggy"), "inspect", "--json", zimage]))
    layer = facts["layers"][1]
    return layer["offset"], layer["offset"] + layer["size"]


def _path(kernel: Kernel, *words: str) -> Path:
    return kernel.image.with_name(".".join([kernel.name, *words]))


def with_piggy(kernel: Kernel, codec: str) -> Wrapped:
    zimage, stream = _path(kernel, codec), _path(kernel, codec, "stream")
    usage_of(kernel.pack_command(codec, zimage))  # which hides the warnings that pieces get
    start, end = _stream_range(zimage)
    stream.write_bytes(zimage.read_bytes()[start:end])
    return Wrapped(stream, dict.fromkeys(kernel.cpus, (kernel, zimage)))


class LinuxWrapper:
    """Takes any shorter stream in place of its own, which spares a build for each Image."""

    def __init__(self, zimage: Path, text_offset: int) -> None:
        self.text_offset = text_offset
        self._zimage = zimage.read_bytes()
        self._start, _ = _stream_range(zimage)
        [table] = struct.unpack_from("<I", self._zimage, TABLE_POINTER)
        [self._size_word] = struct.unpack_from("<I", self._zimage, table + SIZE_WORD_POINTER)

    def around(self, stream: bytes, image_size: int) -> bytes:
        padding = bytes(self._size_word - self._start - len(stream))
        return b"".join([self._zimage[:self._start], stream, padding,
                         struct.pack("<I", image_size), self._zimage[self._size_word + 4:]])


def with_linux(kernel: Kernel, codec: str, wrappers: Mapping[str, LinuxWrapper]) -> Wrapped:
    """`wrappers` are of this codec, by core."""
    image = kernel.image.read_bytes()
    stream = subprocess.check_output(LINUX_TOOLS[codec].split(), input=image)
    path, boots = _path(kernel, LINUX + codec), {}
    path.write_bytes(stream)
    for cpu, wrapper in wrappers.items():
        zimage = _path(kernel, LINUX + codec, cpu)
        zimage.write_bytes(wrapper.around(stream, len(image)))
        boots[cpu] = replace(kernel, text_offset=wrapper.text_offset), zimage
    return Wrapped(path, boots)
