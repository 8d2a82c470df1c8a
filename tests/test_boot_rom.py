"""Images that run from read-only flash, and the repacking of Linux's."""
import random
import re
import shutil
from dataclasses import replace

import pytest
from booting import boot, damaged
from checking import check, plan_of, spans
from inputs import flipped, patched, word_at, words
from loaders import u_boot
from old_kernels import old_image, old_zimage, table_wrapper

from qemu import debian, entry, linux, sample
from qemu.boards import BOARDS, CORES, FLASH_SIZE, KIB, MIB
from qemu.handoff import device_tree
from qemu.layout import INITRD, Layout

pytest_plugins = ["commands"]

KERNEL = sample.TEXT_OFFSET
START, END, FLASH_OFFSET = 0x28, 0x2C, 0x40000
LARGE_INITRD = random.Random(2).randbytes(MIB - 0x1000)  # from 0x1000, it covers the kernel
# Tree and initrd lie where the stub would first like to be.
IN_THE_WAY = {"handoff_at": KERNEL, "initrd_at": KERNEL + 0x9001}
COVERED = {"initrd_at": 0x1000, "initrd": LARGE_INITRD}
RESERVED = """reserved-memory { #address-cells = <1>; #size-cells = <1>; ranges;
    firmware { reg = <0x60120000 0x20000>; }; };"""


def in_flash(core="cortex-a9", **more):
    layout = Layout(CORES[core], **more)
    return replace(layout, load=layout.in_flash(FLASH_OFFSET))


@pytest.fixture
def rom(zimage):
    """rom(LAYOUT, OPTION..., codec=) is the path of the sample kernel, packed for that board."""
    def pack(layout, *options, codec="lz4"):
        return zimage("--rom", "--zreladdr", layout.address(KERNEL), *options, codec=codec)
    return pack


def is_copied_as_planned(result):
    [copy] = spans(r"fetch +stub .* -> (\w+)-(\w+)", result.plan.text)
    first_stack = next(stack for stack in result.verdict.stacks if stack)  # at first sp holds r1
    return first_stack.stop in range(copy.start, copy.start + 2 * KIB)


def assert_checked(data, layout):
    result = check(data, layout)
    assert is_copied_as_planned(result)
    result.assert_faultless()
    result.boot.assert_initrd_arrived()
    assert not result.plan.sources("payload")
    return result


@pytest.mark.parametrize("core", ["arm926", "cortex-a9"])
def test_every_codec_decodes_straight_from_flash(rom, codec, core):
    layout = in_flash(core, **IN_THE_WAY)
    assert_checked(rom(layout, codec=codec).read_bytes(), layout).boot.assert_arrived()


@pytest.mark.parametrize("core", ["sa1110", "arm1176", "cortex-a15", "cortex-a15-hyp"])
def test_loader_that_leaves_the_caches_on(rom, core):
    layout = in_flash(core, state=entry.CACHES_ON, **IN_THE_WAY)
    assert_checked(rom(layout).read_bytes(), layout).boot.assert_arrived()


@pytest.mark.parametrize("more", [
    {"atags": True, **IN_THE_WAY},
    {"atags": True, "handoff_at": 0x100, **COVERED},
    {"handoff_at": KERNEL + 0xC000, "initrd_at": KERNEL - 0x100},
    {"memreserve": [range(MIB, MIB + 0x20000)], "more": RESERVED, **COVERED},
    {"banks": [range(MIB), range(4 * MIB, 16 * MIB)], **COVERED},
    {"banks": [range(MIB), range(4 * MIB, 16 * MIB)], "atags": True, **COVERED},
], ids=["tags", "tags, covered", "initrd first", "reserved", "end of bank", "end of tags' bank"])
def test_copy_of_the_stub_lands_on_nothing(rom, more):
    layout = in_flash(**more)
    assert_checked(rom(layout).read_bytes(), layout)


def assert_named_initrd_arrived(result):
    result.assert_entered()
    [address] = re.findall(r"initrd=(\w+),", result.report.text("bootargs"))
    assert result.run.read(int(address, 0), len(INITRD)) == INITRD


@pytest.mark.parametrize("argument, atags", [("initrd=0x6000A000,40963", False),
                                             ('initrdmem="1572904K,0120003"', True)])
def test_initrd_named_only_by_the_loaders_line(rom, argument, atags):
    layout = in_flash(initrd_at=0xA000, names_initrd=False, bootargs=f"a {argument}", atags=atags)
    assert_named_initrd_arrived(boot(rom(layout), layout))


def test_initrd_named_only_by_the_packed_line(rom):
    layout = in_flash(initrd_at=KERNEL, names_initrd=False)
    assert_named_initrd_arrived(boot(rom(layout, "--cmdline", "initrd=0x60008000,40963"), layout))


def test_tree_with_two_cells_and_the_initrds_end_first(rom):
    layout = in_flash(initrd_at=KERNEL, names_initrd=False, banks=[], more=f"""
        #address-cells = <2>; #size-cells = <2>;
        serial@10009000 {{ reg = <0 0x10009000 0 0x400>; }};
        memory@60000000 {{ device_type = "memory";
                           reg = <1 0 0 0x100000 0 0x60000000 0 0x1000000>; }};
        chosen {{ linux,initrd-end = <0 {0x60008000 + len(INITRD)}>;
                  linux,initrd-start = <0 0x60008000>; }};""")
    result = boot(rom(layout), layout)
    result.assert_entered()
    result.assert_initrd_arrived()


@pytest.mark.parametrize("end", [0x70000000, 0xFFFFFFFF])
def test_stale_initrd_over_all_of_ram_does_not_cost_the_tree(rom, end):
    layout = in_flash(handoff_at=KERNEL, initrd_at=None, more=f"""
        chosen {{ linux,initrd-start = <0x60000000>; linux,initrd-end = <{end}>; }};""")
    result = boot(rom(layout), layout, stop_at=layout.address(KERNEL))
    tree = layout.handoff_bytes()
    assert result.run.outcome == "reached"
    assert result.run.read(result.run.registers[2], len(tree)) == tree


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.exhaustive)
                                               for seed in range(4, 40))])
def test_random_layouts_around_zreladdr(rom, seed):
    dice = random.Random(seed)
    initrd = LARGE_INITRD[:dice.choice([1000, 70 * KIB, 500 * KIB])]
    starts = [dice.randrange(0x100, 0x20000, 8)]
    is_initrd_first = dice.random() < 0.5
    starts.append(starts[0] + (len(initrd) if is_initrd_first else KIB) +
                  dice.randrange(0, 0x14000, 8))
    handoff_at, initrd_at = starts[::-1] if is_initrd_first else starts
    layout = in_flash(dice.choice(["arm926", "cortex-a9"]), atags=dice.random() < 0.5,
                      handoff_at=handoff_at, initrd_at=initrd_at, initrd=initrd)
    assert_checked(rom(layout).read_bytes(), layout).boot.assert_arrived()


def test_search_that_avoids_nothing_is_noticed(rom):
    layout = in_flash(**IN_THE_WAY)
    whole = rom(layout).read_bytes()
    blind = whole.replace(words(0x315B0001), words(0x315B000B))  # cmplo r11, r1; now with r11
    assert not is_copied_as_planned(check(blind, layout, planned_as=whole))


@pytest.mark.exhaustive
def test_u_boot_starts_linux_in_flash_with_tree_and_initrd_in_its_way(packed, tmp_path):
    board, card, flash = BOARDS["vexpress-a9"], tmp_path / "card", tmp_path / "flash"
    address = board.flash.address
    zimage = packed(debian.kernel("armmp"), "lz4", "--rom-addr", address, "--no-efi",
                    "--zreladdr", 0x60208000)
    flash.write_bytes(zimage.read_bytes().ljust(FLASH_SIZE, b"\xff"))
    card.mkdir()
    shutil.copy(debian.dtb(board.linux.dtb), card / "dtb")
    shutil.copy(linux.initrd(), card / "initrd")
    with u_boot("vexpress-a9", card, f"""setenv fdt_high 0xffffffff; setenv initrd_high 0xffffffff
                load mmc 0 0x60208000 dtb; load mmc 0 0x60220000 initrd
                bootz {address:#x} 0x60220000:$filesize 0x60208000""",
                ["-drive", f"if=pflash,format=raw,readonly=on,file={flash}"]) as machine:
        machine.expect("in place at 60208000")
        machine.expect(linux.GREETING)


def test_tags_at_the_usual_place_without_r2(rom):
    layout = in_flash("arm926", atags=True, handoff_at=0x100, initrd_at=KERNEL)
    boot(rom(layout), layout, r2=0).assert_initrd_arrived()


def test_appended_tree_is_edited_in_ram_and_not_wiped(rom):
    layout = in_flash(atags=True, handoff_at=0x100, initrd_at=KERNEL)
    data = rom(layout, "--trailing-dtb", "always").read_bytes() + device_tree(layout.board, [])
    assert assert_checked(data, layout).boot.report.banks == layout.physical_banks


def test_loaders_tree_in_flash_is_edited_in_ram(rom):
    layout = in_flash()
    layout = replace(layout, handoff_at=layout.in_flash(2 * MIB))
    result = assert_checked(rom(layout, "--cmdline", "quiet").read_bytes(), layout)
    assert result.boot.report.text("bootargs") == "quiet"


def test_image_also_runs_where_a_loader_has_copied_it(rom):
    layout = Layout(load=KERNEL, handoff_at=0x4000, initrd_at=0x40001)
    boot(rom(layout, "--rom-addr", 0x40040000), layout).assert_arrived()


def test_failures_are_reported(rom, zimage):
    layout = in_flash()
    whole = rom(layout)
    boot(damaged(whole), layout).assert_refused("payload damaged: .* 4004")
    in_overlay = word_at(whole.read_bytes(), word_at(whole.read_bytes(), 0x64) + 0x30) + 100
    boot(flipped(whole.read_bytes(), in_overlay), layout).assert_refused("stub damaged: .* 4004")
    small = in_flash(atags=True, handoff_at=0x100, initrd_at=None, banks=[range(128 * KIB)])
    boot(rom(small, "--console", "pl011:0x10009000"), small).assert_refused("does not fit in RAM")
    elsewhere = zimage("--rom", "--zreladdr", 0x40008000, codec="lz4")
    boot(elsewhere, layout).assert_refused("kernel 40008000.* does not fit in RAM")


def test_plan_shows_the_copy_and_no_write_to_flash(rom):
    layout = in_flash(**IN_THE_WAY)
    plan = plan_of(rom(layout).read_bytes(), layout)
    [copy] = spans(r"fetch +stub +40040000-\w+ -> (\w+)-(\w+)", plan.text)
    assert copy.start == layout.address(KERNEL + 0x14000)
    assert all(span.start in layout.physical_banks[0] for span in plan.written)


def linux_rom(data=b"", noise=0):
    """Linked for 0x1000, with `data` after its stream."""
    file = old_zimage(old_image() + LARGE_INITRD[:noise], table_wrapper(0x0C008000))
    file += bytes(-len(file) % 8) + data
    return patched(file, START, words(0x1000, 0x1000 + len(file)))


def test_repack_keeps_the_address_in_rom(cli):
    once = cli.pack(linux_rom(), "--console", "semihosting")
    assert not cli.warnings and not cli.verify(once)
    for data in once, cli.pack(once):
        assert (word_at(data, START), word_at(data, END)) == (0x1000, 0x1000 + len(data))
        facts = cli.inspect(data)
        assert (facts["rom"], facts["rom_addr"], facts["zreladdr"]) == (True, 0x1000, 0x0C008000)
        assert cli.unpack(data) == old_image()
    for_ram = cli.pack(once, "--no-rom")
    assert "rom" not in cli.inspect(for_ram) and word_at(for_ram, END) == len(for_ram) < len(once)


def test_data_after_the_stream_keeps_its_address(cli):
    old = linux_rom(INITRD[:32 * KIB])
    assert "ROM data" in cli.layers(old)
    assert "--discard data" in cli.refusal(old) and "--discard" in cli.refusal(old, "--no-rom")
    assert "ROM data" not in cli.layers(cli.pack(old, "--discard", "data"))
    old = linux_rom(INITRD[:32 * KIB], noise=64 * KIB)
    new = cli.pack(old, "--kernel", cli.file(old_image(), "smaller kernel"))
    assert len(new) == len(old) and new.endswith(INITRD[:32 * KIB]) and cli.pack(new) == new


def test_choice_passes_over_a_codec_that_reaches_into_the_data(cli):
    old = linux_rom(INITRD[:32 * KIB], noise=64 * KIB)
    repeats = cli.file(old_image() + INITRD[:20 * KIB].ljust(80 * KIB) * 4, "far repeats")
    kernel = "--kernel", repeats, "--text-offset", "0x8000", "--bss-size", "0x80000"
    assert "ROM data" in cli.refusal(old, *kernel)
    new = cli.pack(old, *kernel, "--codec", "auto", "--cpu", "arm926", "--mhz", 400,
                   "--read-speed", "1G")
    assert new.endswith(INITRD[:32 * KIB]) and "lz4 is left out" in cli.warnings


@pytest.mark.parametrize("options, cause", [
    (["--rom"], "give --zreladdr"),
    (["--rom", "--zreladdr", KERNEL, "--efi"], "EFI"),
    (["--rom-addr", 0x1002, "--zreladdr", KERNEL], "word-aligned"),
    (["--rom-addr", 0x9000, "--zreladdr", KERNEL], "over the ROM"),
    (["--rom-addr", 0xFFFFF000, "--zreladdr", KERNEL], "past 4 GiB"),
])
def test_refusals(cli, options, cause):
    assert cause in cli.refusal(sample.vmlinux(), *options)
