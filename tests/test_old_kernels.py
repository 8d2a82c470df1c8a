"""What the packer learns from kernels of every age, and when it asks instead."""
import random
import re
from dataclasses import replace

import pytest
from booting import boot
from inputs import (BSS_SIZE, NOP, compress, linux_image, linux_zimage, patched, tree, uimage,
                    vmlinux, words)
from old_kernels import (ERAS, SIZE, cortex_m_image, later_wrapper, load, old_image, old_vmlinux,
                         old_zimage, table_wrapper)

from qemu import sample
from qemu.boards import MIB
from qemu.layout import Layout

pytest_plugins = ["commands"]

IMAGE = old_image()
ROUND_R4, ADD_TEXT_OFFSET = 0xE204433E, 0xE2844902  # and r4, r4, #0xf8000000; add r4, r4, #0x8000
STALE = random.Random(1).randbytes(5000)


def placement(cli, data, *options):
    """The text offset, bss size and fixed zreladdr of a repack."""
    facts = cli.inspect(cli.pack(data, *options))
    return facts["text_offset"], facts["bss_size"], facts.get("zreladdr")


@pytest.mark.parametrize("era", ERAS)
def test_bare_image_of_each_era(cli, era):
    assert placement(cli, old_image(era, link=0xC0208000)) == (0x208000, BSS_SIZE, None)


@pytest.mark.parametrize("before", [(0xE3A01C03, 0xE3811012), (0xEE070F15, 0xEE080F17, 0xEE070F9A)],
                         ids=["like-a-machine-id-prefix", "like-a-vendor-header"])
def test_vendors_code_before_the_entry_code_stays_in_the_image(cli, before):
    image = old_image(before=before)
    assert cli.unpack(cli.pack(image)) == image
    assert "not a kernel" in cli.refusal(b"a header" + image, command="unpack")


def test_text_offset_is_that_of_the_first_byte_and_not_of_text(cli):
    for image in IMAGE, STALE:
        assert placement(cli, old_vmlinux(image, text=0xC001C000)) == (0x8000, BSS_SIZE, None)


def test_vmlinux_that_contradicts_its_image_is_not_guessed_at(cli):
    assert "give --text-offset" in cli.refusal(old_vmlinux(IMAGE, link=0xC0208000))


def test_build_id_at_address_0_is_dropped(cli):
    assert cli.unpack(old_vmlinux(IMAGE, note=True)) == IMAGE


@pytest.mark.parametrize("gap", [28, 0xFF0], ids=["unaligned", "page-aligned"])
def test_gap_before_the_bss_counts_in_every_form(cli, gap):
    image = old_image(link=0xC0208000, gap=gap)
    forms = [image, uimage(compress("gzip", image)), linux_zimage(image),
             old_vmlinux(image, link=0xC0208000, gap=gap), old_vmlinux(STALE, gap=gap),
             cli.pack(image, "--bss-size", BSS_SIZE)]
    assert [placement(cli, form)[1] for form in forms] == [BSS_SIZE + gap] * len(forms)
    assert "cut short" in cli.refusal(image[:-32])
    assert cli.unpack(image + b"\xff" * 5000) == image
    assert cli.unpack(image + tree()) == image and cli.layers(image + tree()) == ["Image", "DTB"]


def test_small_section_after_edata_is_not_taken_for_a_gap(cli):
    for section in b"12 real ones", bytes(12):
        image = old_image(gap=12) + section
        assert cli.unpack(image + bytes(99)) == cli.unpack(image + b"\xff" * 99) == image


def test_stale_bytes_of_a_flash_dump_are_no_part_of_the_image(cli):
    assert cli.unpack(IMAGE + STALE) == IMAGE
    assert cli.layers(IMAGE + STALE) == ["Image", "other data"]


def test_root_file_system_stays_and_has_room_to_move(cli):
    image = IMAGE + b"-rom1fs-" + STALE
    assert cli.unpack(cli.pack(image)) == image and not cli.warnings
    assert placement(cli, image)[1] == BSS_SIZE


def test_what_follows_an_elf_file(cli):
    elf = old_vmlinux(IMAGE)
    assert cli.pack(elf + tree()) == cli.pack(IMAGE + tree()) != cli.pack(elf)
    assert cli.layers(elf + STALE) == ["ELF", "Image", "other data"]
    assert cli.layers(elf) == ["ELF", "Image"]


@pytest.mark.parametrize("era, link, text_offset", [("uClinux", 0x0C008000, 0x8000),
                                                    ("2.4", 0x01000000, 0),
                                                    ("4.15", 0x81008000, 0x8000)])
def test_kernel_without_an_mmu_runs_where_it_is_linked(cli, era, link, text_offset):
    image = old_image(era, link=link, mmu=False)
    for form in image, old_vmlinux(image, link=link), cli.pack(image):
        assert placement(cli, form, "--reset") == (text_offset, BSS_SIZE, link)
    cli.verify(cli.pack(image))


def test_no_mmu_at_an_address_that_could_be_virtual(cli):
    image = old_image(mmu=False)
    assert placement(cli, image)[2] is None
    image = patched(image, 0x3000, b"Allocation of length %lu from process %d failed")
    assert placement(cli, image)[2] == 0xC0008000


@pytest.mark.parametrize("era, uses_cp15", [("uClinux", False), ("4.15", True)])
def test_stub_leaves_cp15_alone_if_the_kernel_does(piggy, tmp_path, era, uses_cp15):
    layout = replace(Layout(), atags=True)
    image = old_image(era, link=layout.address(MIB), mmu=False)
    packed = piggy("pack", "-", "-o", "-", "--codec", "lz4", input=image, text=False).stdout
    run = boot(packed, layout, stop_at=layout.address(MIB),
               arguments=("-d", "in_asm", "-D", tmp_path / "log")).run
    assert run.outcome == "reached" and run.read(layout.address(MIB), SIZE) == image
    executed = re.findall(r"^0x(\w{8}): +(\w{8}) ", (tmp_path / "log").read_text(), re.M)
    in_stub = [int(word, 16) for at, word in executed if int(at, 16) in run.setup.ram]
    assert in_stub and any(word & 0x0F000F10 == 0x0E000F10 for word in in_stub) == uses_cp15


WRAPPERS = {
    "2.4.0": [0xE28F2004, 0xE892203C, 0xE1540002, 0, 0, 0x30008000],  # ldm r2, {r2-r5, sp}
    "2.6": table_wrapper(0x30008000),
    "2.6-thumb": [0xE890A001, 0x4294107E, 0, 0, 0, 0x30008000],
    "2.6.36": later_wrapper(after=[load(4, 8)], literal=0x30008000),
    "3.0": later_wrapper(before=[load(4, 20), 0x33844001], literal=0x30008000),
    "r4-used-before": table_wrapper(0x30008000, before=[load(4, 8), NOP, 0x13808000]),
}


@pytest.mark.parametrize("name", WRAPPERS)
def test_zreladdr_of_each_wrapper(cli, name):
    assert placement(cli, old_zimage(IMAGE, WRAPPERS[name]))[2] == 0x30008000


def test_wrapper_that_follows_the_rule_gives_the_text_offset(cli):
    for code in (later_wrapper(before=[ROUND_R4, ADD_TEXT_OFFSET]),
                 table_wrapper(0x70008000, after=[ROUND_R4, ADD_TEXT_OFFSET])):
        assert placement(cli, old_zimage(IMAGE, code)) == (0x8000, BSS_SIZE, None)
    code = later_wrapper(before=[ROUND_R4, 0xE2844702])  # add r4, r4, #0x80000
    assert cli.inspect(old_zimage(STALE * 9, code))["text_offset"] == 0x80000


@pytest.mark.parametrize("code", [
    table_wrapper(0x8000, after=[0xE20FA20F, 0xE084400A]),  # adds pc & 0xf0000000
    later_wrapper(before=[0xE204420F, ADD_TEXT_OFFSET]),  # rounds to 256 MiB
    later_wrapper(before=[ROUND_R4, ADD_TEXT_OFFSET, 0xE2844602]),  # adds 2 MiB more
    later_wrapper(before=[0x0A000000, load(4, 16)], literal=0x8000),  # beq past the load
    table_wrapper(0x30018000),  # does not suit the text offset
], ids=["added-base", "other-window", "added-offset", "branched-over", "misfit"])
def test_zreladdr_that_cannot_be_known_is_asked_for(cli, code):
    old = old_zimage(IMAGE, code)
    assert "give --zreladdr" in cli.refusal(old)
    assert placement(cli, old, "--zreladdr", "0x208000")[2] == 0x208000
    assert placement(cli, old, "--reset")[2] is None


def test_address_that_the_kernel_is_built_for(cli):
    image = old_image(built_for=0x11808000)
    for form in image, old_zimage(image, []), old_zimage(image, table_wrapper(0x11808000)):
        assert placement(cli, form)[2] == 0x11808000
    assert "built for 0x11808000" in cli.refusal(old_zimage(image, table_wrapper(0x30008000)))
    assert cli.pack(image, "--zreladdr", "0x8000") and "built for 0x11808000" in cli.warnings


def test_base_on_a_1_mib_boundary(cli):
    old = old_zimage(IMAGE, table_wrapper(0x80108000))
    for form in old, cli.pack(old), uimage(IMAGE, load=0x80108000):
        assert placement(cli, form)[2] == 0x80108000
    assert placement(cli, IMAGE, "--zreladdr", "0x80108000")[2] == 0x80108000
    adapting = old_image(routine=[0xE1380C06])  # teq r8, r6, lsl #24
    assert "16 MiB" in cli.refusal(adapting, "--zreladdr", "0x80208000")


def test_kernel_boots_from_a_base_on_a_1_mib_boundary(piggy):
    zreladdr = Layout().address(MIB + sample.TEXT_OFFSET)
    bss_size = sample.offset_of("__bss_stop") - len(sample.image())
    packed = piggy("pack", "-", "-o", "-", "--codec", "lz4", "--text-offset", sample.TEXT_OFFSET,
                   "--bss-size", bss_size, text=False,
                   input=old_zimage(sample.image(), table_wrapper(zreladdr))).stdout
    boot(packed).assert_arrived(zreladdr=zreladdr)


def test_machine_id_that_the_wrapper_forces_is_kept(cli):
    set_r7 = [0xE3A07006, 0xE3877C01]  # mov r7, #6; orr r7, r7, #0x100
    packed = cli.pack(old_zimage(IMAGE, table_wrapper(0x8000, before=set_r7)))
    assert cli.inspect(packed)["machine_id"] == 0x106
    packed = cli.pack(old_zimage(IMAGE, table_wrapper(0x8000, before=[0x0A000001, *set_r7])))
    assert "give --machine-id" in cli.warnings and "machine_id" not in cli.inspect(packed)
    borrow_r7 = [0xE92D0380, *set_r7, 0xE8BD0380]  # between push and pop {r7-r9}
    packed = cli.pack(old_zimage(IMAGE, table_wrapper(0x8000, before=borrow_r7)))
    assert "--machine-id" not in cli.warnings and "machine_id" not in cli.inspect(packed)


BE32, CORTEX_M = old_image("2.4", order=">"), cortex_m_image()
XIP = patched(linux_image(), 20, words(0xBF080200))
XIP_WITH_TABLE = old_image(link=0xBF008000, gap=17 * MIB)
UNSUPPORTED = {
    "BE32-Image": (BE32, BE32, "BE32"),
    "BE32-zImage": (old_zimage(BE32, table_wrapper(0x8000), order=">"), BE32, "BE32"),
    "BE32-ELF": (vmlinux(BE32, order=">"), BE32, "BE32"),
    "Cortex-M-Image": (uimage(CORTEX_M), CORTEX_M, "Cortex-M"),
    "Cortex-M-zImage": (old_zimage(IMAGE, [], nop=0x8000F3AF), IMAGE, "Cortex-M"),
    "Cortex-M-ELF": (vmlinux(IMAGE, symbols=["__v7m_setup"]), IMAGE, "Cortex-M"),
    "xipImage": (XIP, XIP, "XIP"),
    "xipImage-with-a-table": (XIP_WITH_TABLE, XIP_WITH_TABLE, "XIP"),
    "XIP-ELF": (vmlinux(IMAGE, symbols=["_xiprom"]), IMAGE, "XIP"),
}


@pytest.mark.parametrize("name", UNSUPPORTED)
def test_only_pack_refuses_a_kernel_that_the_stub_cannot_start(cli, name):
    data, image, cause = UNSUPPORTED[name]
    assert cause in cli.refusal(data, "--text-offset", "32K", "--bss-size", "4K")
    assert cause in cli.inspect(data)["unsupported"]
    assert cli.unpack(data) == image
    cli.verify(data)


def test_facts_of_a_be32_zimage(cli):
    facts = cli.inspect(old_zimage(BE32, table_wrapper(0x208000), order=">"))
    assert [facts[key] for key in ("byte_order", "text_offset", "bss_size", "zreladdr")] \
        == ["BE32", 0x8000, BSS_SIZE, 0x208000]


def test_zreladdr_of_a_be8_wrapper_is_big_endian(cli):
    code = words(load(4, 8), NOP) + words(0x42208000, order=">")
    old = patched(linux_zimage(linux_image(be8=True), code=code), 0x30, words(0x01020304))
    assert placement(cli, old)[2] == 0x42208000
