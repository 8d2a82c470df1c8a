"""What Linux makes of the params in r2, by its own rules and with none of the stub's code."""
import re
import struct
from dataclasses import dataclass, field

from qemu.handoff import ATAG_CMDLINE, ATAG_CORE, ATAG_INITRD2, ATAG_MEM

TREE_MAGIC = bytes.fromhex("d00dfeed")
BEGIN_NODE, END_NODE, PROPERTY, NOP = 1, 2, 3, 4
COMMAND_LINE_SIZE = 1024
INITRD_POINTERS = (b"linux,initrd-start", b"linux,initrd-end")


class Unusable(Exception):
    """With these params the kernel does not reach userspace."""


@dataclass
class View:
    size: int = 0
    entries: list = field(default_factory=list)  # properties or tags, but for the initrd's
    cmdline: bytes = b""
    banks: list = field(default_factory=list)
    initrd: range = range(0)


def require(condition):
    if not condition:
        raise Unusable


def text_at(data, offset, end=None):
    """Up to a NUL, or None if there is none before `end`."""
    stop = data.find(b"\0", offset, end)
    return data[offset:stop] if stop >= 0 else None


def properties(structure, strings):
    """Each as (path, name, value). As in the kernel, one without a name is passed over."""
    at, path, has_children = 0, [], False
    require(structure[:4] == struct.pack(">I", BEGIN_NODE))
    while True:
        [token], at = struct.unpack_from(">I", structure, at), at + 4
        if token == BEGIN_NODE:
            name = text_at(structure, at)
            require(name is not None)
            path, at, has_children = [*path, name], at + len(name) // 4 * 4 + 4, False
        elif token == END_NODE:
            path, has_children = path[:-1], True
            if not path:
                return
        elif token == PROPERTY:
            size, name_offset = struct.unpack_from(">2I", structure, at)
            name, value = text_at(strings, name_offset), structure[at + 8:at + 8 + size]
            if name is not None and not has_children:
                yield tuple(path[1:]), name, value
            at += 8 + (size + 3) // 4 * 4
        else:
            require(token == NOP)


def number(cells):
    return int.from_bytes(cells[:len(cells) // 4 * 4][-8:], "big")


def banks_in(nodes):
    root = nodes.get((), {})
    address, size = (4 * number(root.get(name, b"\0\0\0\1")[:4])
                     for name in (b"#address-cells", b"#size-cells"))
    require(address and size)
    for path, node in nodes.items():
        if len(path) == 1 and node.get(b"device_type", b"").startswith(b"memory\0"):
            reg = node.get(b"linux,usable-memory", node.get(b"reg", b""))
            for at in range(0, len(reg) - address - size + 1, address + size):
                start = number(reg[at:at + address])
                yield range(start, start + number(reg[at + address:at + address + size]))


def read_tree(data):
    (size, structure_at, strings_at, list_at, version, oldest, _, strings_size,
     structure_size) = struct.unpack_from(">9I", data, 4)
    structure_end = structure_at + structure_size if version > 16 else size
    require(max(oldest, 16) <= version and oldest <= 17 and size <= len(data))
    require(max(structure_end, strings_at + strings_size, list_at) <= size)
    require(min(structure_at, strings_at, list_at) >= 40 and not (structure_at | list_at) % 4)
    view, nodes = View(size), {}
    while number((entry := data[list_at:list_at + 16])[8:]):
        view.entries.append(((b"/memreserve/",), b"", entry))
        list_at += 16
    require(list_at + 16 <= size)
    for path, name, value in properties(data[structure_at:structure_end],
                                        data[strings_at:strings_at + strings_size]):
        nodes.setdefault(path, {}).setdefault(name, value)
        if name not in INITRD_POINTERS:
            view.entries.append((path, name, value))
    chosen = nodes.get((b"chosen",), {})
    view.entries.sort()
    view.cmdline = chosen.get(b"bootargs", b"").split(b"\0")[0]
    view.banks = list(banks_in(nodes))
    if all(name in chosen for name in INITRD_POINTERS):
        view.initrd = range(*(number(chosen[name]) for name in INITRD_POINTERS))
    return view


def read_atags(data):
    view = View()
    require(struct.unpack_from("<2I", data) in [(2, ATAG_CORE), (5, ATAG_CORE)])
    while words := struct.unpack_from("<I", data, view.size)[0]:
        tag, first, second = struct.unpack_from("<3I", data, view.size + 4)
        if tag == ATAG_MEM:
            view.banks.append(range(second, second + first))
        if tag == ATAG_CMDLINE:
            view.cmdline = text_at(data, view.size + 8)
        if tag == ATAG_INITRD2:
            view.initrd = range(first, first + second)
        else:
            view.entries.append(data[view.size:view.size + 4 * words])
        view.size += 4 * words
    view.size += 8
    return view


def size_in(text):
    digits, unit = re.fullmatch(rb"(\w+?)([KMG]?)", text).groups()
    return int(digits, 0) << 10 * (b" KMG".index(unit or b" "))


def view_of(data, base, kernel):
    """`data` is the RAM at r2. Raises Unusable unless the kernel's own range is in its RAM."""
    try:
        view = read_tree(data) if data.startswith(TREE_MAGIC) else read_atags(data)
    except struct.error:
        raise Unusable from None
    view.cmdline = view.cmdline[:COMMAND_LINE_SIZE - 1]
    arguments = (b" " + view.cmdline).split(b" -- ")[0]
    if sizes := re.findall(rb"\smem=(\d+[KMG])(?!\S)", arguments):
        view.banks = [range(base, base + size_in(size)) for size in sizes]
    reach = kernel.start
    for bank in sorted(view.banks, key=lambda bank: bank.start):
        reach = bank.stop if reach in bank else reach
    require(reach >= kernel.stop)
    return view
