"""Where a boot loader puts the zImage, the device tree or ATAG list, and the initrd."""
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from qemu.boards import BOARDS, KIB, MIB, Board
from qemu.entry import CLEAN, EntryState
from qemu.handoff import atag_list, device_tree
from qemu.runner import Setup

INITRD = random.Random(1).randbytes(40 * KIB + 3)


@dataclass(frozen=True)
class Layout:
    """Addresses are offsets from the start of RAM. Nothing collides in the default layout."""
    board: Board = BOARDS["vexpress-a9"]
    ram_size: int = 16 * MIB
    load: int = 4 * MIB
    handoff_at: int | None = 8 * MIB  # where r2 points; None makes it 0
    initrd_at: int | None = 9 * MIB
    initrd: bytes = field(default=INITRD, repr=False)
    state: EntryState = CLEAN
    others: Mapping[int, bytes] = field(default_factory=dict, repr=False)

    # What the loader says: these bytes, or else a tree or ATAG list made of the rest.
    handoff: bytes | None = field(default=None, repr=False)
    atags: bool = False
    bootargs: str | None = "console=ttyAMA0"
    names_initrd: bool = True
    banks: Sequence[range] | None = None  # by default, all of RAM
    memreserve: Sequence[range] = ()
    stdout: bool = True
    more: str = ""

    def address(self, offset: int) -> int:
        return self.board.ram_base + offset

    def in_flash(self, offset: int = 0) -> int:
        """What stands for this place in the board's flash, among the offsets of a layout."""
        assert self.board.flash
        return self.board.flash.address + offset - self.board.ram_base

    def addresses(self, offsets: Sequence[range]) -> list[range]:
        return [range(self.address(each.start), self.address(each.stop)) for each in offsets]

    @property
    def physical_banks(self) -> list[range]:
        return self.addresses([range(self.ram_size)] if self.banks is None else self.banks)

    def handoff_bytes(self) -> bytes:
        if self.handoff is not None:
            return self.handoff
        initrd = None
        if self.initrd_at is not None and self.names_initrd:
            [initrd] = self.addresses([range(self.initrd_at, self.initrd_at + len(self.initrd))])
        if self.atags:
            return atag_list(self.physical_banks, initrd=initrd, bootargs=self.bootargs)
        return device_tree(self.board, self.physical_banks, initrd=initrd, bootargs=self.bootargs,
                           memreserve=self.addresses(self.memreserve), stdout=self.stdout,
                           more=self.more)

    def setup(self, zimage: bytes) -> Setup:
        pieces = [(self.load, zimage), (self.handoff_at, self.handoff_bytes()),
                  (self.initrd_at, self.initrd), *self.others.items()]
        blobs = [(self.address(offset), data) for offset, data in pieces if offset is not None]
        if len(dict(blobs)) < len(blobs):
            raise ValueError("two blobs have the same address")
        return Setup(self.board, dict(blobs), self.address(self.load), ram_size=self.ram_size,
                     r2=0 if self.handoff_at is None else self.address(self.handoff_at),
                     state=self.state)
