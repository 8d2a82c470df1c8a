"""The mock firmware's tables, variables and devices: struct devices of qemu/guest/efi_devices.c."""
import struct
import uuid
from collections import namedtuple
from dataclasses import dataclass, field

from booting import PAGE

TABLES = {name: uuid.UUID(guid).bytes_le for name, guid in {
    "tree": "b1b621d5-f19c-41a5-830b-d9152c69aae0",
    "seed": "1ce1e5bc-7ceb-42f2-81e5-8aadf180f57b",
    "screen": "e03fc20a-85dc-406e-b90e-4ab502371d95",
    "tpm log": "b7799cb0-eca2-4943-9667-1fae07b747fa",
    "final events": "1e2ed096-30e2-4254-bd89-863bbef82325",
    "reservations": "888eb0c6-8ede-4ff5-a8f0-9aee5cb977c2",
    "processor": "ef79e4aa-3c3d-4989-b902-07a943e550d2",
    "runtime properties": "eb66918a-7eef-402a-842e-931d21c38ae9"}.items()}
GIVES_DEFAULT, GIVES_RAW, DEFAULT_BYTE, RAW_BYTE = 1, 2, b"\x40", b"\xc0"
VOLATILE, STORED = 6, 7  # attributes of a variable
CAPACITY = 8
# The struct's parts: each is some words, then a list.
PARTS = {"tables": (5, "<16sI"), "variables": (0, "<64s2I8s"), "measurements": (5, "<2I56s"),
         "modes": (5, "<9I"), "pci": (1, "<2I4xH4xH")}
# After the struct comes a page for what it points to, then the pool.
DATA_OFFSET, POOL_OFFSET = PAGE, 2 * PAGE

Mode = namedtuple("Mode", "width height format masks", defaults=[(0, 0, 0, 0)])
Pci = namedtuple("Pci", "bus is_connected command kind")
Log = namedtuple("Log", "format events")
LINE_PADDING = 16  # pixels


@dataclass
class Devices:
    tables: dict = field(default_factory=dict)  # bytes, by name
    variables: dict = field(default_factory=dict)  # (attributes, bytes), by name
    variables_are_locked: bool = False
    pool_is_full: bool = False
    generator: int = 0
    log: Log = Log(0, [])
    tpm_status: int = 0
    modes: list = field(default_factory=list)  # the first is set
    framebuffer: int = 0x30000000
    edid: bytes = b""
    pci: list = field(default_factory=list)

    def pack(self, address, tree_address):
        data = bytearray()

        def place(content):
            data.extend(bytes(-len(data) % 8) + content)
            return address + DATA_OFFSET + len(data) - len(content)

        tables = [(TABLES[name], place(content)) for name, content in self.tables.items()]
        tables += [(TABLES["tree"], tree_address)] * bool(tree_address)
        events = self.log.events
        first = place(b"".join(events) + b"not an event")
        last = first + len(b"".join(events[:-1])) if events else 0
        parts = [
            ((address + POOL_OFFSET, self.pool_is_full, self.generator, self.variables_are_locked,
              len(tables)), tables),
            ((), [(name.encode("utf-16-le"), attributes, len(value), value)
                  for name, (attributes, value) in self.variables.items()]),
            ((self.log.format, first, last, self.tpm_status, 0), []),
            ((len(self.modes), self.framebuffer % 2**32, self.framebuffer >> 32, len(self.edid),
              place(self.edid)),
             [(0, *mode[:3], *mode.masks, mode.width + LINE_PADDING) for mode in self.modes]),
            ((len(self.pci),), self.pci)]
        packed = b"".join(
            struct.pack(f"<{count}I", *words) + b"".join(
                struct.pack(row, *each) for each in rows).ljust(CAPACITY * struct.calcsize(row),
                                                                b"\0")
            for (count, row), (words, rows) in zip(PARTS.values(), parts))
        return packed.ljust(DATA_OFFSET, b"\0") + data


class Outcome:
    """What has become of the devices. `read` takes an address and a size."""

    def __init__(self, read, address):
        self._read, self._address, lists = read, address, {}
        for name, (count, row) in PARTS.items():
            size = CAPACITY * struct.calcsize(row)
            lists[name] = list(struct.iter_unpack(row, read(address + 4 * count, size)))
            address += 4 * count + size
        names = {guid: name for name, guid in TABLES.items()}
        self.tables = {names[guid]: at for guid, at in lists["tables"] if at}
        self.variables = {name.decode("utf-16-le").rstrip("\0"): (attributes, value[:size])
                          for name, attributes, size, value in lists["variables"] if attributes}
        self.measurements = [(read(at, size), event[:event[0]])
                             for at, size, event in lists["measurements"] if size]
        self.pci = [Pci(*each) for each in lists["pci"] if any(each)]

    def table(self, name, size):
        return self._read(self.tables[name], size)

    def memory_type(self, name):
        """Of a table that the entry has installed."""
        return self._read(self.tables[name] - 4, 1)[0]

    def first_given_table(self, size):
        return self._read(self._address + DATA_OFFSET, size)
