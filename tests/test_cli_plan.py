"""What `piggy plan` draws and refuses. test_checker.py holds real boots to what it says."""
import re
import shlex

import pytest
from checking import Plan, spans
from inputs import word_at

from qemu import sample
from qemu.boards import BOARDS, KIB, MIB
from qemu.handoff import atag_list, device_tree

BASE = 0x60000000
ZRELADDR = BASE + sample.TEXT_OFFSET
RAM = [range(BASE, BASE + 16 * MIB)]
APART = "--ram 0x60000000:16M --load 0x60400000"
IN_THE_WAY = ("--ram 0x60000000:16M --load 0x60008000 --dtb-at 0x60004000:8K "
              "--initrd-at 0x60048000:1M")


@pytest.fixture
def plan(piggy, zimage, tmp_path):
    def run(options, *, dtb=None, appended=b"", status=0):
        (tmp_path / "zImage").write_bytes(zimage(codec="lz4").read_bytes() + appended)
        if dtb is not None:
            (tmp_path / "dtb").write_bytes(dtb)
            options += " --dtb dtb"
        return piggy("plan", "zImage", *options.split(), status=status, cwd=tmp_path)
    return run


def drawn(text, column):
    """The range that each name takes up in one column of the map."""
    edges = re.findall(r"(?m)^([0-9a-f]{8}) [+|].*\n((?: {9}\|.*\n)*)", text)
    found = {}
    for (start, rows), (end, _) in zip(edges, edges[1:]):
        for row in rows.splitlines():
            if name := re.sub(r"[\d.]+ \w*B", "", row.split("|")[column + 1]).strip():
                first = found[name].start if name in found else int(start, 16)
                found[name] = range(first, int(end, 16))
    return found


def test_map_agrees_with_the_options_and_the_steps(plan, zimage):
    text = plan(IN_THE_WAY).stdout
    before, decoding, after = (drawn(text, column) for column in range(3))
    assert before["stub"].start == ZRELADDR
    assert before["payload"].stop == ZRELADDR + zimage(codec="lz4").stat().st_size
    assert before["DTB"] == range(BASE + 0x4000, BASE + 0x6000)
    assert before["initrd"] == range(BASE + 0x48000, BASE + 0x48000 + MIB)
    for name in "DTB", "initrd", "payload":
        assert Plan(text).sources(name) == [before[name]]
        assert spans(rf"move +{name} .* -> (\w+)-(\w+)", text) == [decoding[name]]
    assert after.keys() == {"page tables", "Image", "bss", "DTB", "initrd"}
    assert after["Image"] == range(ZRELADDR, ZRELADDR + len(sample.image()))
    assert min(after["DTB"].start, after["initrd"].start) >= after["bss"].stop


def test_what_is_out_of_the_way_stays(plan):
    result = Plan(plan(f"{APART} --dtb-at 0x60800000:8K --initrd-at 0x60900000:1M").stdout)
    assert not result.sources()
    *near_kernel, editable = result.written
    assert near_kernel[0].start == ZRELADDR and near_kernel[-1].stop < BASE + 4 * MIB
    assert editable == range(0x60800000, 0x60802000)


@pytest.mark.parametrize("name", ["DTB", "ATAGs"])
def test_ram_and_initrd_are_read_from_the_loaders_file(plan, name):
    initrd = range(ZRELADDR, ZRELADDR + 100 * KIB)
    dtb = (atag_list(RAM, initrd=initrd) if name == "ATAGs"
           else device_tree(BOARDS["vexpress-a9"], RAM, initrd=initrd))
    text = plan("--load 0x60400000 --dtb-at 0x60800000", dtb=dtb).stdout
    assert Plan(text).sources() == [initrd]
    assert drawn(text, 0)[name].start == BASE + 8 * MIB and f"\n{RAM[0].stop:08x} +" in text
    assert "\n62000000 +" in plan("--ram 0x60000000:32M --load 0x60400000 --dtb-at 0x60800000",
                                  dtb=dtb).stdout


def test_appended_tree_takes_the_banks_as_from_atags(plan, zimage):
    text = plan(APART, appended=device_tree(BOARDS["vexpress-a9"], [])).stdout
    assert drawn(text, 0)["DTB"].start == BASE + 4 * MIB + word_at(
        zimage(codec="lz4").read_bytes(), 0x2C)
    assert f"\n{RAM[0].stop:08x} +" in text and "edit   DTB" in text


def test_gap_between_banks_and_missing_map_are_shown(plan):
    text = plan(f"{APART} --ram 0x70000000:1M").stdout
    assert drawn(text, 0)["(not RAM)"] == range(RAM[0].stop, 0x70000000)
    assert "Nothing describes RAM" in plan("--load 0x60008000").stdout


def test_other_input_is_planned_as_pack_would_pack_it(piggy, plan):
    text = piggy("plan", sample.vmlinux("arm"), "--codec", "lz4", *IN_THE_WAY.split()).stdout
    note, rest = text.split("\n\n", 1)
    assert "packed first, with lz4" in note and rest == plan(IN_THE_WAY).stdout


def test_example_of_the_help_runs(piggy, plan):
    example = shlex.split(piggy("plan", "--help").stdout.splitlines()[-1])
    assert example[:3] == ["piggy", "plan", "zImage"]
    assert "Steps:" in plan(" ".join(example[3:])).stdout


def test_reservation_under_the_kernel_is_drawn(plan):
    dtb = device_tree(BOARDS["vexpress-a9"], RAM, memreserve=[range(0x60020000, 0x60021000)])
    done = plan("--load 0x60400000 --dtb-at 0x60800000", dtb=dtb)
    assert drawn(done.stdout, 0)["reserved"] == range(0x60020000, 0x60021000)


def test_collision_is_named(plan):
    dtb = device_tree(BOARDS["vexpress-a9"], [range(0x60000000, 0x60020000)])
    done = plan("--load 0x60400000 --dtb-at 0x60800000", dtb=dtb, status=1)
    assert re.fullmatch(r"piggy: no room: kernel 60008000-\w{8} does not fit in RAM "
                        r"60000000-60020000\n", done.stderr)
    assert "Steps" not in done.stdout


@pytest.mark.parametrize("options, dtb, status, cause", [
    ("--ram 0x60000000:64K --ram 0x60400000:4M --load 0x60400000", None, 1,
     r"kernel 60008000-\w+ does not fit in RAM 60000000-60010000"),
    ("--ram 0x60000000:16M --load 0x60f00000 --initrd-at 0x60000000:15M --zreladdr 0x60208000 "
     "--codec lz4", None, 1, r"no room for .* kernel 60208000-\w+ in RAM 60000000-61000000"),
    (f"{APART} --initrd-at 0x60300000:2M", None, 1, "initrd 60300000-60500000 overlaps the zImage"),
    (f"{APART} --dtb-at 0x60400100:4K", None, 1, "DTB 60400100-60401100 overlaps the zImage"),
    (f"{APART} --initrd-at 0x60f00000:2M", None, 1, "initrd 60f00000-61100000 is not inside"),
    ("--ram 0x60000000:16M --load 0x8000", None, 1, "zImage 00008000-.* is not inside"),
    ("--load 0x60008002", None, 1, "not word-aligned"),
    ("--load 0xfffff000", None, 1, "past 4 GiB"),
    (f"{APART} --dtb-at 0x60800001:4K", None, 1, "word-aligned"),
    (f"{APART} --dtb-at 0x60800000:3M", None, 1, "2 MiB"),
    (f"{APART} --dtb-at 0x60800000", b"", 1, "dtb: neither"),
    (f"{APART} --dtb-at 0x60800000", b"\xd0\x0d\xfe\xed" + bytes(60), 1, "dtb: damaged"),
    (f"{APART} --dtb-at 0x60800000 --dtb absent", None, 1, "absent"),
    ("--ram 0x60000000:16M", None, 2, "needs --load"),
    (APART, b"", 2, "needs --dtb-at"),
    (f"{APART} --ram 0x70000000", None, 2, "--ram"),
    (f"{APART} --ram 0xf0000000:1G", None, 2, "past 4 GiB"),
    (APART + " --ram 0x70000000:1M" * 16, None, 2, "at most 16 banks"),
])
def test_refusals(plan, options, dtb, status, cause):
    assert re.search(cause, plan(options, dtb=dtb, status=status).stderr.splitlines()[0])
