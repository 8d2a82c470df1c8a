"""Loads an image as UEFI firmware does, and runs it on qemu/guest/efi_firmware.c."""
import itertools
import re
import struct
from collections import namedtuple
from dataclasses import dataclass, field, replace

from booting import PAGE, Boot
from efi_devices import Devices, Outcome

from qemu import checker, sample
from qemu.boards import CORES, KIB, MIB, Board
from qemu.build import built
from qemu.entry import CACHES_ON, EntryState
from qemu.handoff import tree_source
from qemu.layout import INITRD, Layout
from qemu.runner import FILL, Setup, run

RESERVED, LOADER_CODE, LOADER_DATA, _, BOOT_DATA, RUNTIME_CODE, RUNTIME_DATA, FREE = range(8)
NO_MACHINE_ID, LOAD_ERROR = 0xFFFFFFFF, 0x80000001
BRANCH_OFFSET = 0x20
RAM_SIZE = 24 * MIB
# Offsets in RAM of what the firmware holds. The image is last, and may reach to the end.
FIRMWARE, SCRIPT, DEVICES, STACK_TOP, OPTIONS, TREE, OFFERED, IMAGE = (
    22 * MIB + offset * KIB for offset in (0, 16, 24, 64, 64, 96, 128, 256))
SCRIPT_INPUT, SCRIPT_OUTPUT = struct.Struct("<15I"), struct.Struct("<4I")

Region = namedtuple("Region", "type span virtual")


def load_pe(data):
    """The image in memory, and its entry's offset. The headers are left out, as they may be."""
    [pe] = struct.unpack_from("<I", data, 0x3C)
    assert data[:2] == b"MZ" and data[pe:pe + 4] == b"PE\0\0"
    section_count, optional_size = struct.unpack_from("<H12xH", data, pe + 6)
    entry, size = struct.unpack_from("<I36xI", data, pe + 40)
    memory = bytearray([FILL]) * size
    for index in range(section_count):
        memory_size, address, file_size, offset = struct.unpack_from(
            "<4I", data, pe + 24 + optional_size + 40 * index + 8)
        content = data[offset:offset + file_size]
        memory[address:address + memory_size] = content.ljust(memory_size, b"\0")[:memory_size]
    return bytes(memory), entry


@dataclass
class Firmware:
    """Addresses are offsets from the start of RAM."""
    board: Board = CORES["cortex-a15"]
    state: EntryState = CACHES_ON
    options: str | bytes = "console=ttyAMA0"
    tree: dict | bytes | None = field(default_factory=dict)  # a dict holds fields of a Layout
    offered: bytes | None = INITRD  # through LoadFile2
    taken: dict = field(default_factory=dict)  # types of memory, by range
    others: dict = field(default_factory=dict)  # bytes, by address
    initrd_status: int = 0
    virtual_map_status: int = 0
    failing_allocation: int = 0  # counted from 1
    stale_maps: int = 0
    devices: Devices = field(default_factory=Devices)

    def layout(self, **fields):
        return replace(Layout(self.board, RAM_SIZE, initrd_at=None, bootargs="from-tree"), **fields)

    def page_types(self):
        types = bytearray([FREE]) * (RAM_SIZE // PAGE)
        for span, kind in {range(FIRMWARE, SCRIPT): RUNTIME_CODE,
                           range(SCRIPT, OPTIONS): RUNTIME_DATA, range(OPTIONS, IMAGE): BOOT_DATA,
                           range(IMAGE, RAM_SIZE): LOADER_CODE, **self.taken}.items():
            types[span.start // PAGE:span.stop // PAGE] = [kind] * (len(span) // PAGE)
        return bytes(types)

    def setup(self, data):
        at = self.layout().address
        image, entry = load_pe(data)
        tree, options = self.tree, self.options
        if isinstance(tree, dict):
            tree = self.layout(**tree).handoff_bytes()
        if isinstance(options, str):
            options = (options + "\0").encode("utf-16-le")
        script = SCRIPT_INPUT.pack(
            at(STACK_TOP), at(IMAGE) + entry, at(IMAGE), len(image), at(OPTIONS + 1), len(options),
            at(DEVICES), at(OFFERED) if self.offered else 0, len(self.offered or b""),
            self.initrd_status, self.virtual_map_status, self.failing_allocation, self.stale_maps,
            at(0), RAM_SIZE // PAGE) + bytes(SCRIPT_OUTPUT.size) + self.page_types()
        blobs = {FIRMWARE: built("guest/efi-firmware.bin").read_bytes(), SCRIPT: script,
                 OPTIONS + 1: options + b"xx", TREE: tree, OFFERED: self.offered, IMAGE: image,
                 DEVICES: self.devices.pack(at(DEVICES), tree and at(TREE)), **self.others}
        return Setup(self.board, {at(offset): blob for offset, blob in blobs.items() if blob},
                     at(FIRMWARE), r2=at(SCRIPT), ram_size=RAM_SIZE, state=self.state, timeout=300)


class EfiBoot(Boot):
    def __init__(self, zimage, firmware=None):
        self.firmware = firmware or Firmware()
        layout = self.firmware.layout(initrd=self.firmware.offered or INITRD)
        self.file = zimage if isinstance(zimage, bytes) else zimage.read_bytes()
        result = run(self.firmware.setup(self.file))
        super().__init__(layout, result, sample.Report(result.semihosting))
        output_at = layout.address(SCRIPT) + SCRIPT_INPUT.size
        self.status, _, self.late_calls, _ = SCRIPT_OUTPUT.unpack(
            result.read(output_at, SCRIPT_OUTPUT.size))
        self.page_types = result.read(output_at + SCRIPT_OUTPUT.size, RAM_SIZE // PAGE)
        self.devices = Outcome(result.read, layout.address(DEVICES))

    def chosen(self, name):
        cells = re.search(rf"linux,uefi-{name} = <(.*)>", tree_source(self.tree))[1].split()
        return int("".join(cell[2:].zfill(8) for cell in cells), 16)

    @property
    def memory_map(self):
        """As the kernel finds it."""
        data = self.run.read(self.chosen("mmap-start"), self.chosen("mmap-size"))
        rows = (struct.unpack_from("<I4x3Q", data, offset)
                for offset in range(0, len(data), self.chosen("mmap-desc-size")))
        return [Region(kind, range(start, start + count * PAGE), virtual)
                for kind, start, virtual, count in rows]

    @property
    def runtime_regions(self):
        return [region for region in self.memory_map if region.type in (RUNTIME_CODE, RUNTIME_DATA)]

    def verdicts(self):
        """The checker's, on the same boot: up to the copy of the zImage, and from there on."""
        setup, start = self.run.setup, self.report["start"]
        [arena] = [region.span for region in self.memory_map if start in region.span]
        copy = range(self.report["r2"] - len(self.file) + BRANCH_OFFSET, self.report["r2"])
        kernel = range(start, start + len(sample.image()))
        for entry, target, own in [(setup.pc, copy, setup.ram), (copy.start, kernel, arena)]:
            limits = checker.Limits(target, [setup.ram], [own], [own])
            arguments = checker.arguments(replace(setup, pc=entry), limits)
            yield checker.Verdict(run(replace(setup, arguments=arguments)).errors)

    def assert_booted(self, base=0, bootargs="console=ttyAMA0", initrd=True):
        self.assert_entered(zreladdr=self.layout.address(base + sample.TEXT_OFFSET),
                            machine_id=NO_MACHINE_ID)
        assert self.report.text("bootargs") == bootargs
        if initrd:
            self.assert_initrd_arrived()
        else:
            assert not self.report.text("initrd_start")
        assert not self.late_calls, "it allocated after it had asked to end boot services"
        assert [(region.type, len(region.span) // PAGE) for region in self.memory_map] == \
            [(kind, len(list(same))) for kind, same in itertools.groupby(self.page_types)]
        self._assert_wrote_only_to_its_own()

    def _assert_wrote_only_to_its_own(self):
        expected = bytearray([FILL]) * RAM_SIZE
        for address, blob in self.run.setup.blobs.items():
            offset = address - self.layout.address(0)
            expected[offset:offset + len(blob)] = blob
        for region in self.memory_map:
            offset = region.span.start - self.layout.address(0)
            if region.type != LOADER_DATA and offset not in range(FIRMWARE, STACK_TOP):
                is_intact = (self.run.read(region.span.start, len(region.span))
                             == expected[offset:offset + len(region.span)])
                assert is_intact, f"written within {region.span.start:#x}-{region.span.stop:#x}"

    def assert_returned(self, cause):
        """It named the cause, and left the firmware able to try something else."""
        assert not self.report and self.run.outcome == "exited"
        assert re.search(cause, self.run.complaint or ""), self.run.semihosting
        assert self.status == LOAD_ERROR
        assert LOADER_DATA not in self.page_types, "it kept memory"
