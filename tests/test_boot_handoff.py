"""Appended device trees, old loaders, and the options that change what the kernel is told."""
import struct
from dataclasses import replace

import pytest
from booting import boot

from qemu import sample
from qemu.boards import BOARDS, CORES, MIB
from qemu.handoff import atag_list, compile_tree, device_tree
from qemu.layout import INITRD, Layout

BOARD = BOARDS["vexpress-a9"]
BASE = BOARD.ram_base
OWN_BANKS = [range(BASE, BASE + 12 * MIB)]
BOTH_LOADERS = pytest.mark.parametrize("atags", [False, True], ids=["tree", "atags"])
NO_LOADER = Layout(handoff_at=None, initrd_at=None)


def own_tree(bootargs="own line", banks=OWN_BANKS):
    return device_tree(BOARD, banks, bootargs=bootargs, more='model = "appended";')


@pytest.fixture
def tree_file(once):
    return once("appended tree", lambda path: path.write_bytes(own_tree()))


@pytest.mark.parametrize("load", [0x8000, 0x38004, 4 * MIB], ids=hex)
def test_appended_tree_takes_in_the_atags(zimage, codec, load):
    banks = [range(BASE, BASE + 6 * MIB), range(BASE + 8 * MIB, BASE + 16 * MIB)]
    initrd = range(BASE + 0x60000, BASE + 0x60000 + len(INITRD))
    atags = atag_list(banks, initrd=initrd, bootargs="from tags", serial=0x0123456789ABCDEF)
    result = boot(zimage(codec=codec).read_bytes() + own_tree(),
                  Layout(load=load, handoff_at=0x100, handoff=atags, initrd_at=0x60000))
    result.assert_entered()
    result.assert_initrd_arrived()
    assert result.report.text("model") == "appended"
    assert result.report.text("bootargs") == "from tags"
    assert result.report.text("serial-number") == "0123456789ABCDEF"
    assert result.report.banks == banks


def test_atags_are_found_where_old_loaders_leave_them_without_r2(zimage):
    result = boot(zimage().read_bytes() + own_tree(), Layout(handoff_at=0x100, atags=True), r2=0)
    result.assert_entered()
    result.assert_initrd_arrived()


def test_atags_fill_a_bare_tree_with_wide_cells(zimage):
    bare = compile_tree("/dts-v1/; / { #address-cells = <2>; #size-cells = <2>; };")
    layout = Layout(atags=True)
    result = boot(zimage().read_bytes() + bare, layout)
    result.assert_arrived()
    assert result.tree.startswith(bare[:4])


def test_appended_tree_takes_in_bootargs_and_initrd_of_the_loaders_tree(zimage):
    result = boot(zimage("--trailing-dtb=always").read_bytes() + own_tree(),
                  Layout(initrd_at=0x40000, handoff_at=0x9000))
    result.assert_entered()
    result.assert_initrd_arrived()
    assert result.report.text("model") == "appended"
    assert result.report.text("bootargs") == Layout().bootargs
    assert result.report.banks == OWN_BANKS


@pytest.mark.parametrize("layout", [NO_LOADER, Layout(atags=True, bootargs=None, banks=[]),
                                    Layout(atags=True, bootargs="", banks=[range(0)])],
                         ids=["no loader", "no tags", "empty tags"])
def test_appended_tree_keeps_what_the_loader_does_not_say(zimage, layout):
    result = boot(zimage().read_bytes() + own_tree(), layout)
    result.assert_entered()
    assert (result.report.text("bootargs"), result.report.banks) == ("own line", OWN_BANKS)


def test_growing_appended_tree_spares_the_initrd_behind_it(zimage):
    data = zimage().read_bytes() + own_tree()
    result = boot(data, Layout(atags=True, bootargs="x" * 900, initrd_at=4 * MIB + len(data)))
    result.assert_arrived()


def test_wild_r2_is_no_harm_to_an_appended_tree(zimage):
    board = CORES["cortex-a15"]  # virt aborts on a read where there is nothing
    tree = device_tree(board, [range(board.ram_base, board.ram_base + 16 * MIB)])
    boot(zimage().read_bytes() + tree, replace(NO_LOADER, board=board),
         r2=0x0B000000).assert_entered()


def test_packed_tree_is_used_and_checked(zimage, tree_file):
    data = zimage("--dtb", tree_file).read_bytes()
    result = boot(data, Layout(atags=True))
    result.assert_arrived()
    assert result.report.text("model") == "appended"
    boot(data.replace(b"own line", b"own lime"), Layout(atags=True)).assert_refused("DTB damaged")


def test_packed_tree_that_the_loader_cut_off(zimage, tree_file):
    """kexec does, and passes a tree of its own."""
    data = zimage("--dtb", tree_file, "--console", "semihosting").read_bytes()
    data = data[:struct.unpack_from("<I", data, 0x2C)[0]]
    boot(data).assert_arrived()
    boot(data, Layout(atags=True)).assert_refused("DTB damaged")


@pytest.mark.parametrize("load", [0x8000, 0x50000, 4 * MIB], ids=hex)
def test_tree_left_in_ram_by_an_earlier_boot_is_not_taken_for_appended(zimage, load):
    data = zimage("--trailing-dtb=always").read_bytes()
    first = boot(data + own_tree(), Layout(load=load, atags=True, bootargs="first boot"))
    first.assert_entered()
    end = load + len(data)
    second = boot(data, Layout(load=load, others={end: first.run.read(BASE + end, MIB)}))
    second.assert_arrived()


@pytest.mark.parametrize("options, over_tree, over_atags", [
    ([], False, True),
    (["--trailing-dtb=fallback"], False, True),
    (["--trailing-dtb=always"], True, True),
    (["--trailing-dtb=never"], False, False),
    (["--ignore-trailing-dtb"], False, False),
], ids=str)
def test_when_a_trailing_tree_is_used(zimage, options, over_tree, over_atags):
    for atags, is_used in (False, over_tree), (True, over_atags):
        result = boot(zimage(*options).read_bytes() + own_tree(), Layout(atags=atags))
        result.assert_entered()
        assert (result.report.text("model") == "appended") == is_used


def test_packed_tree_wins_over_the_loaders(zimage, tree_file):
    assert boot(zimage("--dtb", tree_file)).report.text("model") == "appended"


@pytest.mark.parametrize("given, expected", [("root=b mem=1K x", "own line root=b"),
                                             (None, "own line")])
def test_own_line_is_extended_by_the_kept_arguments(zimage, tree_file, given, expected):
    result = boot(zimage("--dtb", tree_file, "--merge-cmdline=extend", "--keep-arg=root"),
                  Layout(atags=True, bootargs=given))
    result.assert_entered()
    assert result.report.text("bootargs") == expected


@BOTH_LOADERS
def test_moved_initrd_leaves_a_full_line_for_the_params(zimage, atags):
    """The new address is longer than the old, and would push root= past what the kernel reads."""
    rest = f"{'x' * 985} root=/dev/sda12"
    result = boot(zimage(), Layout(initrd_at=0x40000, names_initrd=False, atags=atags,
                                   bootargs=f"initrd={BASE + 0x40000 >> 10}K,{len(INITRD)} {rest}"))
    result.assert_entered()
    result.assert_initrd_arrived()
    assert result.report.text("bootargs") == rest


def test_padded_tree_is_still_mapped_whole_after_an_edit(zimage):
    tree = Layout().handoff_bytes().ljust(2 * MIB, b"\0")
    tree = tree[:4] + struct.pack(">I", len(tree)) + tree[8:]
    result = boot(zimage("--cmdline=packed=1"), Layout(handoff=tree, handoff_at=10 * MIB))
    result.assert_entered()
    assert result.report.text("bootargs") == "packed=1"


@pytest.mark.parametrize("core", ["sa1110", "cortex-a9"])
def test_atags_pass_through_untouched(zimage, core):
    layout = Layout(CORES[core], handoff_at=0x100, atags=True)
    result = boot(zimage(), layout)
    result.assert_arrived()
    assert result.report["r2"] == layout.address(0x100)
    assert result.run.read(result.report["r2"], result.report["atags_size"]) == \
        layout.handoff_bytes()


LINE = 'root=/dev/sda1 rootwait a="x root=y" ro root'
PACKED, BOTH, LOADER = (["--cmdline=packed=1", f"--cmdline-from={source}"]
                        for source in ("packed", "both", "loader"))


@BOTH_LOADERS
@pytest.mark.parametrize("options, given, expected", [
    (["--cmdline=packed=1"], LINE, "packed=1"),
    (PACKED, None, "packed=1"),
    (BOTH, LINE, f"{LINE} packed=1"),
    (BOTH, None, "packed=1"),
    (LOADER, LINE, LINE),
    (LOADER, None, "packed=1"),
    (LOADER, "", "packed=1"),
    (["--drop-arg=root"], LINE, 'rootwait a="x root=y" ro'),
    (["--drop-arg=root", "--drop-arg=a", "--cmdline=root=/dev/mtd2", "--cmdline-from=both"], LINE,
     "rootwait ro root=/dev/mtd2"),
    (["--keep-arg=root", "--keep-arg=ro"], LINE, "root=/dev/sda1 ro root"),
    (BOTH, "x" * 1014, "x" * 1014 + " packed=1"),
    (BOTH, "x" * 1000 + " root=/dev/sda12 ro", "x" * 1000 + " ro packed=1"),
], ids=lambda value: str(value)[:40])
def test_command_line(zimage, atags, options, given, expected):
    layout = Layout(atags=atags, bootargs=given)
    result = boot(zimage(*options), layout)
    result.assert_entered()
    result.assert_initrd_arrived()
    assert (result.report.text("bootargs"), result.report.banks) == (expected,
                                                                     layout.physical_banks)


def test_packed_command_line_without_any_loader(zimage):
    result = boot(zimage(*PACKED), NO_LOADER)
    result.assert_entered()
    assert result.report.text("bootargs") == "packed=1"


def test_loaders_memory_tags_can_be_ignored(zimage, tree_file):
    layout = Layout(atags=True, banks=[range(sample.TEXT_OFFSET)])  # too small to be true
    boot(zimage("--dtb", tree_file), layout).assert_refused("no room")
    result = boot(zimage("--dtb", tree_file, "--ignore-loader-memory"), layout)
    result.assert_entered()
    result.assert_initrd_arrived()
    assert (result.report.text("bootargs"), result.report.banks) == (layout.bootargs, OWN_BANKS)


def test_machine_id(zimage):
    boot(zimage("--machine-id", 0x183)).assert_arrived(machine_id=0x183)
    boot(zimage(), r1=0xFFFFFFFF).assert_arrived(machine_id=0xFFFFFFFF)


def test_register_writes_come_in_order_and_first(zimage):
    writes = [f"--write-reg={BOARD.uart.address:#x}={ord(letter)}" for letter in "dog"]
    result = boot(zimage("--banner", *writes))
    result.assert_entered()
    assert result.run.console.startswith("dogUncompressing")
