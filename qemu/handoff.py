"""Makes and reads what a boot loader hands over: device trees and ATAG lists."""
import functools
import json
import struct
import subprocess
from collections.abc import Sequence

from qemu.boards import Board

ATAG_CORE, ATAG_MEM, ATAG_SERIAL, ATAG_CMDLINE = 0x54410001, 0x54410002, 0x54410006, 0x54410009
ATAG_INITRD2 = 0x54420005


@functools.cache
def compile_tree(source: str) -> bytes:
    return subprocess.run(["dtc", "-q", "-I", "dts", "-O", "dtb"], input=source.encode(),
                          stdout=subprocess.PIPE, check=True).stdout


def tree_source(tree: bytes) -> str:
    """Sorted, so that equal trees give equal text."""
    return subprocess.run(["dtc", "-q", "-s", "-I", "dtb", "-O", "dts"], input=tree,
                          stdout=subprocess.PIPE, check=True).stdout.decode()


def _cells(ranges: Sequence[range]) -> str:
    return " ".join(f"{each.start:#x} {len(each):#x}" for each in ranges)


def device_tree(board: Board, banks: Sequence[range], *, initrd: range | None = None,
                bootargs: str | None = None, memreserve: Sequence[range] = (),
                stdout: bool = True, more: str = "") -> bytes:
    """A small tree for the board. `more` is source text that is merged into the root node."""
    uart = board.uart
    chosen = [f'stdout-path = "/serial@{uart.address:x}";'] if stdout else []
    if bootargs is not None:
        chosen.append(f"bootargs = {json.dumps(bootargs)};")
    if initrd:
        chosen.append(f"linux,initrd-start = <{initrd.start}>; linux,initrd-end = <{initrd.stop}>;")
    memory = f'memory {{ device_type = "memory"; reg = <{_cells(banks)}>; }};' if banks else ""
    shift = f"reg-shift = <{uart.reg_shift}>; reg-io-width = <4>;" if uart.reg_shift else ""
    return compile_tree(f"""/dts-v1/;
        {"".join(f"/memreserve/ {_cells([each])};" for each in memreserve)}
        / {{
            #address-cells = <1>; #size-cells = <1>; model = "test board";
            chosen {{ {" ".join(chosen)} }};
            {memory}
            serial@{uart.address:x} {{
                compatible = "{uart.compatible}"; reg = <{uart.address} 0x400>; {shift}
            }};
        }};
        / {{ {more} }};""")


def atag_list(banks: Sequence[range], *, initrd: range | None = None, bootargs: str | None = None,
              serial: int | None = None) -> bytes:
    tags = [(ATAG_CORE, struct.pack("<3I", 1, 4096, 0))]
    tags += [(ATAG_MEM, struct.pack("<2I", len(bank), bank.start)) for bank in banks]
    if initrd:
        tags.append((ATAG_INITRD2, struct.pack("<2I", initrd.start, len(initrd))))
    if serial is not None:
        tags.append((ATAG_SERIAL, struct.pack("<Q", serial)))
    if bootargs is not None:
        tags.append((ATAG_CMDLINE, bootargs.encode() + bytes(4 - len(bootargs) % 4)))
    return b"".join(struct.pack("<2I", 2 + len(data) // 4, tag) + data
                    for tag, data in tags) + bytes(8)
