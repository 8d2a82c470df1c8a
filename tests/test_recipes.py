"""The recipes of docs/recipes.md, as they are written, under real U-Boot, kexec-tools and gdb."""
import re
import shutil
import zlib

import pytest
from loaders import RAM_SIZE, add_dtb, final_report, recipe, shell, u_boot

from qemu import debian, linux, sample
from qemu.boards import BOARDS
from qemu.build import built
from qemu.entry import SCTLR_C, SCTLR_M
from qemu.handoff import device_tree


@pytest.fixture
def card(tmp_path):
    """The files of the boot medium."""
    folder = tmp_path / "card"
    folder.mkdir()
    shutil.copy(sample.vmlinux(), folder / "vmlinux")
    shutil.copy(linux.initrd(), folder / "initrd")
    return folder


@pytest.mark.parametrize("pack, start", [("After a kernel build", "U-Boot: bootz"),
                                         ("U-Boot: bootm", "U-Boot: bootm")])
def test_from_vmlinux_to_u_boot(card, pack, start):
    shell(recipe(pack, "sh"), card)
    add_dtb("vexpress-a9", card)
    with u_boot("vexpress-a9", card, recipe(start, "u-boot")) as machine:
        assert final_report(machine)["initrd_crc"] == zlib.crc32(linux.initrd().read_bytes())


@pytest.mark.parametrize("board", ["vexpress-a9", "virt"])
@pytest.mark.parametrize("command, file, options", [
    ("bootz", "zImage", []), ("bootm", "uImage", ["--format=uimage", "--load=0x62000000"])],
    ids=["bootz", "bootm"])
def test_linux_through_u_boot(packed, card, board, command, file, options):
    shutil.copy(packed(debian.kernel("armmp"), "gzip", *options), card / file)
    add_dtb(board, card)
    with u_boot(board, card, recipe(f"U-Boot: {command}", "u-boot")) as machine:
        machine.expect(linux.GREETING)


def test_linux_in_a_fit_image(packed, card):
    shutil.copy(packed(debian.kernel("armmp"), "gzip"), card / "zImage")
    add_dtb("virt", card)
    shell(recipe("U-Boot: FIT", "sh"), card)
    with u_boot("virt", card, recipe("U-Boot: FIT", "u-boot")) as machine:
        machine.expect(linux.GREETING)


@pytest.mark.parametrize("name", ["vexpress-a9", "virt", "virt-hyp"])
def test_called_by_u_boot_as_a_function(zimage, card, name):
    """The MMU stays on, and r0-r2 mean nothing. On virt `go` hangs in U-Boot's UART driver."""
    board = BOARDS[name]
    tree = device_tree(board, [range(board.ram_base, board.ram_base + RAM_SIZE)], bootargs="own")
    (card / "zImage").write_bytes(zimage().read_bytes() + tree)
    shell(f"mkimage -A arm -O u-boot -T standalone -C none -a {board.ram_base + 0x10000:#x} "
          "-d zImage program", card)
    commands = ("load mmc 0 ${kernel_addr_r} zImage\ngo ${kernel_addr_r}" if board.linux.dtb else
                "load mmc 0 ${kernel_addr_r} program\nsetenv autostart yes\nbootm ${kernel_addr_r}")
    with u_boot(name, card, commands) as machine:
        report = final_report(machine)
    assert report.text("bootargs") == "own"
    assert not report["sctlr"] & (SCTLR_M | SCTLR_C)


def start_kexec(packed, card):
    """Starts Linux with kexec-tools, and lets it run the recipe on the card's files."""
    (card / "init").write_text(f"""#!/bin/busybox sh
        /bin/busybox --install -s /bin
        mkdir /proc /sys; mount -t proc proc /proc; mount -t sysfs sysfs /sys
        {recipe("kexec", "sh")}""")
    (card / "init").chmod(0o755)
    shell(f"ls init initrd zImage | cpio --quiet -o -H newc | "
          f"cat {built('guest/kexec.cpio')} - >root", card)
    return linux.start(BOARDS["virt"], packed(debian.kernel("armmp"), "gzip"), root=card / "root")


def test_kexec_of_linux_with_a_large_text_offset(packed, card):
    shutil.copy(packed(debian.kernel("armmp"), "gzip"), card / "zImage")
    with start_kexec(packed, card) as machine:
        machine.expect("Starting new kernel")
        machine.expect(linux.GREETING)  # only the new initrd has the program that prints it


def test_kexec_of_a_kernel_with_the_usual_text_offset(packed, zimage, card):
    shutil.copy(zimage(), card / "zImage")
    with start_kexec(packed, card) as machine:
        report = final_report(machine)
    assert report["start"] == BOARDS["virt"].ram_base + sample.TEXT_OFFSET
    assert report["initrd_crc"] == zlib.crc32(linux.initrd().read_bytes())


def test_gdb_follows_the_stub_to_the_kernel(card):
    heading = "Debugging the stub with gdb"
    shell(recipe(heading, "sh"), card)
    script = recipe(heading, "gdb").replace("| qemu", "| timeout 500 prlimit --cpu=10 qemu")
    (card / "script").write_text(f"{script}info line *$pc\nkill\n")
    output = shell("gdb-multiarch -nx -batch -x script symbols.elf", card)
    assert re.search(r"(?m)^#0 .*_decode .* at lib/.*\n#1 .* at boot/misc.c", output)
    assert re.search(r"(?m)^r0 +0x60008000", output)
    assert re.search(r'Line \d+ of "boot/head.S" .*<jump_to_kernel>', output)
