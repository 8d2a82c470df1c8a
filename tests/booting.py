"""Boots of the sample kernel, and what must hold after them."""
import re
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from qemu import sample
from qemu.boards import MIB
from qemu.entry import SCTLR_C, SCTLR_M
from qemu.handoff import tree_source
from qemu.layout import Layout
from qemu.runner import FILL, MACHINE_ID, SPARE_RAM, Run, run

MODE_AND_MASKS, SVC_MASKED, HYP_MASKED = 0x2DF, 0xD3, 0xDA  # with the big-endian bit
PAGE = 4096
NESTED_UART = """
    soc { #address-cells = <2>; #size-cells = <1>;
        ranges = <1 0 0x40000000 0x1000>, <7 0 0x10000000 0x20000>;
        apb { #address-cells = <1>; #size-cells = <1>; ranges = <0x100000 7 0x8000 0x8000>;
            plain { #address-cells = <1>; #size-cells = <1>; ranges;
                uart@101000 { compatible = "maker,uart", "arm,pl011"; reg = <0x101000 0x1000>; };
            }; }; };
    aliases { serial0 = "/nowhere"; serial3 = "/soc/apb/plain/uart@101000"; };"""


def damaged(path):
    """The file, with a bit of its payload flipped."""
    data = bytearray(path.read_bytes())
    data[-1000] ^= 0x10
    return data


def overlap(a, b):
    return max(a.start, b.start) < min(a.stop, b.stop)


def pages(span):
    return range(span.start & -PAGE, (span.stop + PAGE - 1) & -PAGE)


def without_initrd(tree):
    return re.sub(r"\s*linux,initrd-.*", "", tree_source(tree))


@dataclass
class Boot:
    layout: Layout
    run: Run
    report: sample.Report

    @property
    def tree(self):
        """The device tree that the kernel was given."""
        return self.run.read(self.report["r2"], self.report["dtb_size"])

    def assert_entered(self, flavour="arm", zreladdr=None, machine_id=MACHINE_ID):
        """The whole kernel ran at its address, from the state that Linux asks for."""
        layout, report = self.layout, self.report
        assert self.run.outcome == "exited" and report, \
            (self.run.outcome, self.run.console, [hex(value) for value in self.run.registers])
        if zreladdr is None:
            base = layout.load & -128 * MIB if layout.load in range(layout.ram_size) else 0
            zreladdr = layout.address(base) + sample.TEXT_OFFSET
        assert report["start"] == zreladdr
        assert report["image_crc"] == zlib.crc32(sample.image(flavour))
        assert (report["r0"], report["r1"]) == (0, machine_id)
        assert report["cpsr"] & MODE_AND_MASKS == (HYP_MASKED if layout.board.hyp else SVC_MASKED)
        assert not report["sctlr"] & (SCTLR_M | SCTLR_C)
        self.assert_untouched(range(layout.ram_size, layout.ram_size + SPARE_RAM // 2))
        self._assert_linux_could_use_handoff(flavour)

    def _assert_linux_could_use_handoff(self, flavour):
        report = self.report
        kernel = range(report["start"] - sample.FIRST_TABLES_SIZE,
                       report["start"] + sample.offset_of("__bss_stop", flavour))
        taken = [kernel]
        if report.text("dtb_size"):
            tree = report.range_of("r2", "dtb_size")
            assert tree.start % 8 == 0 and not overlap(tree, kernel)
            assert tree.stop <= (tree.start & -MIB) + 2 * MIB, "Linux maps two sections of it"
            taken.append(tree)
        if report.text("initrd_start"):
            initrd = pages(report.range_of("initrd_start", "initrd_size"))
            assert initrd.start >= report["start"] & -2 * MIB, "Linux drops RAM below its own"
            assert not any(overlap(initrd, other) for other in taken)
            assert any(initrd.start in bank and initrd.stop <= bank.stop
                       for bank in report.banks or [initrd])

    def assert_initrd_arrived(self):
        assert self.report["initrd_size"] == len(self.layout.initrd)
        assert self.report["initrd_crc"] == zlib.crc32(self.layout.initrd)

    def assert_arrived(self, **expected):
        """Kernel, initrd and all that the loader said arrived whole, and nothing was printed."""
        layout, report = self.layout, self.report
        self.assert_entered(**expected)
        assert self.run.console == ""
        assert report.text("bootargs") == layout.bootargs
        assert report.banks == layout.physical_banks
        if layout.initrd_at is not None:
            self.assert_initrd_arrived()
        if not layout.atags and layout.board.shares_ram:
            assert without_initrd(self.tree) == without_initrd(layout.handoff_bytes())

    def assert_untouched(self, offsets):
        if self.layout.board.shares_ram:
            found = self.run.read(self.layout.address(offsets.start), len(offsets))
            assert found.count(FILL) == len(offsets), f"written within {offsets}"

    def assert_refused(self, cause):
        """The stub named the cause and halted, and the kernel never ran."""
        assert not self.report, "the kernel was entered"
        assert self.run.outcome == "halted"
        assert re.search(cause, self.run.complaint or ""), (self.run.console, self.run.semihosting)


def boot(zimage, layout=Layout(), **setup):
    """`zimage` is a path or bytes. Keywords replace fields of the runner's Setup."""
    data = zimage.read_bytes() if isinstance(zimage, Path) else bytes(zimage)
    result = run(replace(layout.setup(data), **setup))
    return Boot(layout, result, sample.Report(result.semihosting))
