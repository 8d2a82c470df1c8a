"""The sample kernel of guest/sample, and its report."""
import functools
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from qemu.build import built

FLAVOURS = ("arm", "thumb2", "be8")
TEXT_OFFSET = 0x8000
FIRST_TABLES_SIZE = 0x5000


def vmlinux(flavour: str = "arm") -> Path:
    return built(f"guest/sample-{flavour}.elf")


@functools.cache
def image(flavour: str = "arm") -> bytes:
    """As objcopy flattens it."""
    return built(f"guest/sample-{flavour}.bin").read_bytes()


@functools.cache
def symbols(file: Path) -> dict[str, int]:
    listing = subprocess.run(["nm", "--defined-only", file], stdout=subprocess.PIPE, text=True,
                             check=True).stdout
    return {row[2]: int(row[0], 16) for row in map(str.split, listing.splitlines()) if row[2:]}


def offset_of(symbol: str, flavour: str = "arm") -> int:
    """From the start of the Image."""
    found = symbols(vmlinux(flavour))
    return found[symbol] - found["_text"]


class Report:
    """The "sample: KEY=VALUE" lines among what was printed through semihosting."""

    def __init__(self, text: str) -> None:
        self.values: dict[str, list[str]] = defaultdict(list)
        for key, value in re.findall(r"(?m)^sample: ([\w-]+)=(.*)", text):
            self.values[key].append(value)

    def __bool__(self) -> bool:
        return any(self.values.values())

    def text(self, key: str) -> str | None:
        return next(iter(self.values[key]), None)

    def __getitem__(self, key: str) -> int:
        if not self.values[key]:
            raise KeyError(f"the kernel reported no {key}")
        return int(self.values[key][0], 16)

    def range_of(self, start_key: str, size_key: str) -> range:
        return range(self[start_key], self[start_key] + self[size_key])

    @property
    def banks(self) -> list[range]:
        return [range(int(start, 16), int(start, 16) + int(size, 16))
                for start, size in zip(self.values["bank_start"], self.values["bank_size"])]
