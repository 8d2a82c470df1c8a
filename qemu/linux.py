"""Boots a real Linux, with QEMU as the boot loader."""
from pathlib import Path

from qemu import debian
from qemu.boards import MIB, Board
from qemu.build import built
from qemu.machine import Argument, Machine

RAM_SIZE = 256 * MIB
GREETING = r"Hello from userspace: Linux \S+ on \w+(?=\n)"  # from guest/init.c


def initrd() -> Path:
    return built("guest/initrd.cpio")


def start(board: Board, zimage: Path, *more_bootargs: str, root: Path | None = None) -> Machine:
    assert board.linux
    arguments: list[Argument] = ["-kernel", zimage, "-initrd", root or initrd(),
                                 "-append", " ".join([board.linux.bootargs, *more_bootargs])]
    if board.linux.dtb:
        arguments += ["-dtb", debian.dtb(board.linux.dtb)]
    return Machine(board, RAM_SIZE, arguments)
