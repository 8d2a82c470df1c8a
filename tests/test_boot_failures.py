"""A boot that cannot succeed says why, and halts."""
import struct
from dataclasses import replace

import pytest
from booting import NESTED_UART, boot, damaged

from qemu import entry, sample
from qemu.boards import CORES, KIB, MIB
from qemu.build import built
from qemu.layout import INITRD, Layout

BASE = Layout().board.ram_base
PL011 = Layout().board.uart.address
UNDEFINED, LOAD_R0_FROM_R0, R0_IS_F0000000 = 0xE7F000F0, 0xE5900000, 0xE3A0020F


def span(start, size):
    return f"{start:08x}-{start + size:08x}"


def test_damage_is_reported_with_the_addresses_of_the_file(zimage, codec):
    data = damaged(zimage(codec=codec))
    result = boot(data, Layout(load=0x8000))  # the payload has moved by the time it is checked
    result.assert_refused(f"payload damaged.*-{BASE + 0x8000 + len(data):08x}")


@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("state", [entry.CLEAN, entry.CACHES_ON], ids=["caches off", "caches on"])
def test_every_core_can_report(zimage, core, state):
    layout = Layout(CORES[core], handoff_at=0x9000, state=state)  # the tree moves first
    boot(damaged(zimage()), layout).assert_refused("payload damaged")


def test_kernel_larger_than_ram(zimage):
    layout = Layout(banks=[range(256 * KIB)], initrd_at=None)
    boot(zimage(), layout).assert_refused(
        f"no room: kernel {BASE + 0x8000:08x}-.* RAM {span(BASE, 256 * KIB)}")


def test_no_room_to_move_the_initrd_leaves_it_as_it_was(zimage):
    initrd = INITRD * 20
    layout = Layout(ram_size=MIB, load=0xD8000, handoff_at=0x100, initrd_at=0x9000, initrd=initrd)
    result = boot(zimage(), layout)
    result.assert_refused("no room")
    assert result.run.read(BASE + 0x9000, len(initrd)) == initrd


def with_word(data, offset, value):
    return data[:offset] + struct.pack(">I", value) + data[offset + 4:]


def structure_offset(tree):
    return struct.unpack_from(">I", tree, 8)[0]


BROKEN_TREES = {
    "size too small": lambda tree: with_word(tree, 4, 64),
    "size past 4 GiB": lambda tree: with_word(tree, 4, 0xFFFFFF00),
    "structure outside": lambda tree: with_word(tree, 8, 0x7FFFFFF0),
    "unknown version": lambda tree: with_word(with_word(tree, 20, 40), 24, 40),
    "unknown token": lambda tree: with_word(tree, structure_offset(tree) + 8, 0x77),
    "endless property": lambda tree: with_word(tree, structure_offset(tree) + 12, 0xFFFFFFF4),
    "cut": lambda tree: tree[:len(tree) // 2],
}


@pytest.mark.parametrize("fault", BROKEN_TREES)
@pytest.mark.parametrize("core", ["arm926", "cortex-a15"])
def test_broken_tree(zimage, core, fault):
    layout = Layout(CORES[core])
    layout = replace(layout, handoff=BROKEN_TREES[fault](layout.handoff_bytes()))
    data = zimage("--console", f"pl011:{layout.board.uart.address:#x}")
    boot(data, layout).assert_refused(f"broken DTB at {layout.address(layout.handoff_at):08x}")


def test_broken_appended_tree_is_reported_on_the_loaders_console(zimage):
    data = zimage("--trailing-dtb=always").read_bytes()
    result = boot(data + BROKEN_TREES["unknown token"](Layout().handoff_bytes()))
    result.assert_refused(f"broken DTB at {BASE + 4 * MIB + len(data):08x}")


def test_short_read_on_an_atag_board_speaks_on_the_lost_trees_console(zimage, packed, tmp_path):
    tree = Layout().handoff_bytes()
    (tmp_path / "dtb").write_bytes(tree)
    (tmp_path / "appended").write_bytes(zimage().read_bytes() + tree)
    for path, cause in [(zimage("--dtb", tmp_path / "dtb"), "DTB damaged"),
                        (packed(tmp_path / "appended", "gzip"), "payload damaged")]:
        boot(path.read_bytes()[:-4000], Layout(atags=True)).assert_refused(cause)


def test_tree_that_was_never_loaded(zimage):
    result = boot(zimage("--console", f"pl011:{PL011:#x}"), Layout(handoff=b""), r1=0xFFFFFFFF)
    result.assert_refused(f"no DTB at {BASE + 8 * MIB:08x}")


def boot_with_fault_in_decoding(zimage, core, *instructions):
    """Register writes come after the stub has checked itself, so they can plant a fault in it.

    The decoder itself is compressed, but it calls checksum_cover, which is not.
    """
    layout = Layout(CORES[core])
    symbols = sample.symbols(zimage("--write-reg=0=0", "--format=elf"))
    site = layout.address(layout.load) + symbols["checksum_cover"]
    writes = [f"--write-reg={site + 4 * i:#x}={word:#x}" for i, word in enumerate(instructions)]
    return boot(zimage(*writes), layout)


@pytest.mark.parametrize("core", CORES)
def test_undefined_instruction_while_decoding(zimage, core):
    result = boot_with_fault_in_decoding(zimage, core, UNDEFINED)
    result.assert_refused("unexpected undefined instruction at")
    address = int(result.run.complaint.split()[-1], 16)
    assert result.run.read(address, 4) == struct.pack("<I", UNDEFINED)


@pytest.mark.parametrize("core", ["sa1110", "arm926", "arm1136", "cortex-a9", "cortex-a15-hyp"])
def test_abort_while_decoding(zimage, core):
    result = boot_with_fault_in_decoding(zimage, core, R0_IS_F0000000, LOAD_R0_FROM_R0)
    result.assert_refused("unexpected abort at .* f0000000")


@pytest.mark.parametrize("core", ["cortex-a15", "cortex-a15-hyp"])
def test_abort_before_the_mmu_is_on(zimage, core):
    result = boot(zimage("--write-reg", "0x0b000000=1"), Layout(CORES[core]))
    result.assert_refused("unexpected abort at .* 0b000000")


def test_first_stack_is_never_outgrown(zimage, tmp_path):
    """It lies in the file, right after the header, and nothing guards its end."""
    (tmp_path / "dtb").write_bytes(Layout(stdout=False, more=NESTED_UART + """
        chosen { stdout-path = "serial3"; };
        reserved-memory { #address-cells = <1>; #size-cells = <1>; ranges;
            firmware { reg = <0x60f00000 0x1000>; no-map; }; };""").handoff_bytes())
    data = zimage("--banner", "--dtb", tmp_path / "dtb", "--cmdline=mem=12M", "--cmdline-from=both",
                  "--drop-arg=root").read_bytes()
    bottom, guard = sample.symbols(built("stubs/gzip.elf"))["first_stack"], b"guard" * 8
    data = data[:bottom] + guard + data[bottom + len(guard):]
    crowded = Layout(handoff_at=0x9000, initrd_at=0x10000, bootargs="root=x initrd=0x60010000,9")
    too_full = replace(crowded, memreserve=[range(0x8000, 16 * MIB)])
    for layout, outcome in [(crowded, "exited"), (replace(crowded, atags=True), "exited"),
                            (too_full, "halted")]:
        result = boot(data, layout)
        assert result.run.outcome == outcome
        assert result.run.read(layout.address(layout.load + bottom), len(guard)) == guard
