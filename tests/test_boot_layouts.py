"""Wherever the loader puts zImage, device tree and initrd, all three arrive whole."""
import itertools
import random
import re
from dataclasses import replace

import pytest
from booting import boot, overlap
from conftest import CODECS

from qemu import debian, sample
from qemu.boards import BOARDS, KIB, MIB
from qemu.layout import INITRD, Layout
from qemu.runner import FILL, SPARE_RAM, run

ZRELADDR = sample.TEXT_OFFSET
RAM = Layout().ram_size
BASE = Layout().board.ram_base
IN_KERNEL, IN_BSS = ZRELADDR + 0x1000, 0x48000


def image_end():
    return ZRELADDR + len(sample.image())


def kernel_end():
    return ZRELADDR + sample.offset_of("__bss_stop")


def is_possible(layout, data):
    spans = [range(at, at + len(blob)) for at, blob in (
        (layout.load, data), (layout.handoff_at, layout.handoff_bytes()),
        (layout.initrd_at, layout.initrd))]
    return not any(overlap(a, b) for a, b in itertools.combinations(spans, 2))


# Each takes the size of the zImage.
LOADS = {
    "start of RAM": lambda size: 0,
    "a word before zreladdr": lambda size: ZRELADDR - 4,
    "zreladdr": lambda size: ZRELADDR,
    "a word past zreladdr": lambda size: ZRELADDR + 4,
    "where QEMU loads": lambda size: 0x10000,
    "ending with the Image": lambda size: image_end() - size,
    "last word of the Image": lambda size: image_end() - 4,
    "start of the bss": lambda size: image_end(),
    "end of the bss": lambda size: kernel_end(),
    "header across a section's end": lambda size: MIB - 0x2C,
    "ending with a section": lambda size: 2 * MIB - size,
    "far away": lambda size: 5 * MIB + 0x14,
    "end of RAM": lambda size: RAM - size,
}


@pytest.mark.parametrize("place", LOADS)
def test_any_load_address(zimage, codec, place):
    data = zimage(codec=codec).read_bytes()
    boot(data, Layout(load=LOADS[place](len(data)))).assert_arrived()


@pytest.mark.parametrize("load", [ZRELADDR, 0x60000, 4 * MIB], ids=hex)
@pytest.mark.parametrize("atags", [False, True], ids=["tree", "atags"])
def test_handoff_and_initrd_in_the_kernels_way(zimage, atags, load):
    assert image_end() < IN_BSS < kernel_end() - len(INITRD)
    handoffs = [0x100, 0x3000, ZRELADDR - 0x80, IN_KERNEL, IN_BSS - KIB, kernel_end() - 8]
    initrds = [0x1000, IN_KERNEL + 0x1001, IN_BSS, kernel_end() - 1, 9 * MIB]
    booted = 0
    for handoff_at, initrd_at in itertools.product(handoffs, initrds):
        layout = Layout(load=load, handoff_at=handoff_at, initrd_at=initrd_at, atags=atags)
        data = zimage(codec=CODECS[booted % len(CODECS)]).read_bytes()
        if is_possible(layout, data):
            print(layout)
            boot(data, layout).assert_arrived()
            booted += 1
    assert booted >= 8


@pytest.mark.parametrize("seed", range(4))
def test_crowded_random_layouts(zimage, codec, seed):
    """Everything lies in the first 640 KiB, of which the kernel takes most."""
    data, rng, booted = zimage(codec=codec).read_bytes(), random.Random(f"{codec}{seed}"), 0
    while booted < 5:
        load, handoff_at, initrd_at = (rng.randrange(8, 512 * KIB, step) for step in (4, 4, 1))
        layout = Layout(BOARDS[rng.choice(["vexpress-a9", "versatilepb"])], 3 * MIB, load,
                        handoff_at, initrd_at, atags=rng.random() < 0.3)
        if is_possible(layout, data):
            print(layout)
            boot(data, layout).assert_arrived()
            booted += 1


def test_what_is_not_in_the_way_stays(zimage):
    layout = Layout()
    result = boot(zimage(), layout)
    result.assert_arrived()
    assert result.report["r2"] == layout.address(layout.handoff_at)
    assert result.report["initrd_start"] == layout.address(layout.initrd_at)
    assert result.tree == layout.handoff_bytes()


def test_memory_below_the_first_page_tables_is_left_alone(zimage, codec):
    result = boot(zimage(codec=codec), Layout(load=ZRELADDR, initrd_at=IN_BSS))
    result.assert_arrived()
    result.assert_untouched(range(ZRELADDR - sample.FIRST_TABLES_SIZE))


def test_tree_right_after_the_zimage_is_not_written_over(zimage, codec):
    data = zimage(codec=codec).read_bytes()
    end = 4 * MIB + len(data)
    boot(data, Layout(handoff_at=end, initrd_at=end + 4 * KIB)).assert_arrived()


def test_tree_that_linux_could_not_map_is_moved(zimage, tmp_path):
    (tmp_path / "big").write_bytes(bytes(MIB + 64 * KIB))
    layout = Layout(handoff_at=7 * MIB - 4 * KIB, more=f'big = /incbin/("{tmp_path}/big");')
    boot(zimage(), layout).assert_arrived()


def test_initrd_sharing_a_page_with_the_tree_is_parted_from_it(zimage):
    boot(zimage(), Layout(handoff_at=8 * MIB, initrd_at=8 * MIB + 2 * KIB)).assert_arrived()


def test_load_above_128_mib_rescues_what_linux_would_lose_below(zimage):
    boot(zimage(), Layout(ram_size=136 * MIB, load=130 * MIB)).assert_arrived()


@pytest.mark.parametrize("layout", [
    Layout(banks=[range(MIB, RAM)]),
    Layout(more=f"chosen {{ linux,usable-memory-range = <{BASE + 2 * MIB} {12 * MIB}>; }};"),
], ids=["memory node", "crash kernel's range"])
def test_ram_that_starts_off_a_128_mib_boundary(zimage, layout):
    result = boot(zimage(), layout)
    result.assert_arrived(zreladdr=BASE + 2 * MIB + ZRELADDR)
    result.assert_untouched(range(2 * MIB))


def test_fixed_zreladdr_overrides_the_load_address(zimage):
    zreladdr = BASE + 10 * MIB + ZRELADDR
    boot(zimage("--zreladdr", zreladdr)).assert_arrived(zreladdr=zreladdr)


@pytest.mark.parametrize("atags", [False, True], ids=["tree", "atags"])
@pytest.mark.parametrize("name", ["initrd", "initrdmem"])
def test_initrd_named_only_on_the_command_line(zimage, name, atags):
    bootargs = f"quiet {name}={BASE + IN_BSS:#x},{len(INITRD)} ro"
    result = boot(zimage(), Layout(initrd_at=IN_BSS, names_initrd=False, bootargs=bootargs,
                                   atags=atags))
    result.assert_entered()
    match = re.fullmatch(r"quiet initrd(?:mem)?=(\w+),(\w+) ro", result.report.text("bootargs"))
    assert result.run.read(int(match[1], 0), int(match[2], 0)) == INITRD


def reserved_node(span, flag):
    return f"""reserved-memory {{ #address-cells = <1>; #size-cells = <1>; ranges;
                   firmware {{ reg = <{BASE + span.start} {len(span)}>; {flag} }}; }};"""


@pytest.mark.parametrize("how", ["memreserve", "reserved-memory", "no-map", "hole between banks"])
def test_memory_that_is_not_ours_is_left_alone(zimage, how):
    span = range((kernel_end() + 4 * KIB) & -4 * KIB, 3 * MIB)
    plain = Layout(handoff_at=IN_KERNEL, initrd_at=IN_BSS)
    with pytest.raises(AssertionError):  # the stub would like that place
        boot(zimage(), plain).assert_untouched(span)
    result = boot(zimage(), replace(plain, **{
        "memreserve": {"memreserve": [span]},
        "reserved-memory": {"more": reserved_node(span, "")},
        "no-map": {"more": reserved_node(span, "no-map;")},
        "hole between banks": {"banks": [range(span.start), range(span.stop, RAM)]},
    }[how]))
    result.assert_arrived()
    result.assert_untouched(span)


def test_reservation_of_the_initrd_follows_it(zimage):
    """U-Boot reserves the initrd in the tree."""
    result = boot(zimage(), Layout(initrd_at=IN_BSS,
                                   memreserve=[range(IN_BSS, IN_BSS + len(INITRD))]))
    result.assert_entered()
    result.assert_initrd_arrived()
    reservation = result.report["initrd_start"].to_bytes(8, "big") + len(INITRD).to_bytes(8, "big")
    assert reservation in result.tree


def test_without_a_memory_map_it_keeps_close_to_the_kernel(zimage, codec):
    result = boot(zimage(codec=codec), Layout(load=ZRELADDR, handoff_at=None, initrd_at=None))
    result.assert_entered()
    assert result.report["r2"] == 0
    result.assert_untouched(range(2 * MIB, RAM))


def test_debian_kernel_needs_only_23_mib(packed, codec):
    layout = Layout(ram_size=23 * MIB, load=0x8000, handoff_at=0x1000, initrd_at=None)
    setup = layout.setup(packed(debian.kernel("armmp"), codec).read_bytes())
    zreladdr, image = layout.address(0x208000), debian.image("armmp")
    result = run(replace(setup, stop_at=zreladdr))
    assert result.outcome == "reached", result.console
    assert (result.read(zreladdr, len(image)) == image) is True  # spares pytest a huge diff
    assert result.read(result.registers[2], len(layout.handoff_bytes())) == layout.handoff_bytes()
    assert result.read(setup.ram.stop, SPARE_RAM).count(FILL) == SPARE_RAM
