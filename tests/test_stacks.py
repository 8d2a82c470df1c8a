"""Both stacks keep a margin on the deepest paths, and a boot that is refused writes no more."""
import re
import subprocess
from dataclasses import replace

import pytest
from booting import damaged
from checking import check, first_stack

from qemu.boards import CORES, KIB, MIB
from qemu.build import built
from qemu.handoff import device_tree
from qemu.layout import Layout

# The code between two samples has no frames, so these are for paths that no test takes.
FIRST_MARGIN, WORK_MARGIN = 64, 512
ARGUMENTS = "console=ttyAMA0 root=/dev/x mem=4M initrd=0x60048000,40963 -- single"
OPTIONS = ("--cmdline", "quiet", "--cmdline-from", "both", "--drop-arg", "root", "--banner",
           "--trailing-dtb", "always", "--merge-cmdline", "extend")
BUSY_TREE = """
    chosen { stdout-path = "serial3:115200n8"; };
    aliases { serial3 = "/soc/apb/plain/uart@101000"; };
    soc { #address-cells = <2>; #size-cells = <1>; ranges = <7 0 0x10000000 0x20000>;
        apb { #address-cells = <1>; #size-cells = <1>; ranges = <0x100000 7 0x8000 0x8000>;
            plain { #address-cells = <1>; #size-cells = <1>; ranges;
                uart@101000 { compatible = "maker,uart", "arm,pl011"; reg = <0x101000 0x1000>; };
            }; }; };
    reserved-memory { #address-cells = <1>; #size-cells = <1>; ranges;
        shared { reg = <0x60300000 0x1000>; }; secure { reg = <0x60310000 0x1000>; no-map; }; };"""
CROWDED = Layout(CORES["cortex-a9"], 4 * MIB, load=0x8000, handoff_at=0x100, initrd_at=0x48000,
                 bootargs=ARGUMENTS, memreserve=[range(0x70000, 0x71000)], stdout=False,
                 more=BUSY_TREE)
ATAGS = replace(CROWDED, atags=True)


def appended_tree():
    return device_tree(CROWDED.board, [], stdout=False, more=BUSY_TREE)


@pytest.fixture(scope="session")
def work_stack_offset(once):
    def ask_gdb(path):
        path.write_bytes(subprocess.run(
            ["gdb-multiarch", "-nx", "-batch", "-ex", "print/d &((struct work_area *)0)->stack",
             built("stubs/gzip.elf")], stdout=subprocess.PIPE, check=True, timeout=600).stdout)
    return int(re.search(r"= (\d+)", once("work stack", ask_gdb).read_text())[1])


def assert_margins(result, work_stack_offset):
    first = first_stack(result.boot.layout)
    assert result.verdict.stacks[0].stop in first
    for stack in result.verdict.stacks:
        areas = [area for area in result.plan.work_areas if stack.stop in area]
        floor = areas[0].start + work_stack_offset if areas else first.start
        print(f"{'work' if areas else 'first'} stack: {stack.start - floor} bytes to spare")
        assert stack.start - floor >= (WORK_MARGIN if areas else FIRST_MARGIN)
        assert areas or stack.stop in first


@pytest.mark.parametrize("layout, is_appended", [(CROWDED, False), (CROWDED, True), (ATAGS, True)],
                         ids=["tree", "tree into tree", "ATAGs into tree"])
def test_deepest_good_boots(zimage, work_stack_offset, layout, is_appended):
    data = zimage(*OPTIONS, codec="lz4").read_bytes() + appended_tree() * is_appended
    result = check(data, layout, prints=True)
    result.assert_faultless()
    assert "booting the kernel" in result.boot.run.console
    assert_margins(result, work_stack_offset)


@pytest.mark.parametrize("core", ["sa1110", "cortex-a9"])
def test_decoder_and_the_report_of_its_damage(zimage, work_stack_offset, codec, core):
    whole = zimage(codec=codec)
    layout = Layout(CORES[core], 4 * MIB, load=0x8000, handoff_at=0x100, initrd_at=None)
    result = check(damaged(whole), layout, planned_as=whole.read_bytes(), prints=True)
    result.boot.assert_refused("payload damaged")
    assert not result.verdict.breaches
    assert_margins(result, work_stack_offset)


# The planner tries everything, parking too, before it says that there is no room.
@pytest.mark.parametrize("layout, cause", [
    (replace(ATAGS, bootargs="mem=1M", initrd=bytes(700 * KIB)), "no room for"),
    (replace(CROWDED, bootargs="mem=64K"), "does not fit"),
], ids=["no room", "too small"])
def test_refusal_writes_only_the_first_stack(zimage, work_stack_offset, layout, cause):
    data = zimage(*OPTIONS, codec="lz4").read_bytes() + appended_tree()
    result = check(data, layout, prints=True)
    result.boot.assert_refused(cause)
    assert not result.plan.written and not result.verdict.breaches
    assert_margins(result, work_stack_offset)


def test_measured_depth_agrees_with_the_traces_in_ram(zimage):
    layout = Layout(CORES["cortex-a9"])
    result, first = check(zimage(codec="lz4").read_bytes(), layout), first_stack(layout)
    left = result.boot.run.read(first.start, len(first))
    lowest_trace = first.stop - len(left.lstrip(b"\0"))
    assert 0 <= lowest_trace - result.verdict.stacks[0].start < 32
