"""The EFI entry under EDK2, U-Boot and GRUB, and signed with sbsign."""
import re
import shutil
import zlib

import pytest
from conftest import CODECS
from loaders import add_dtb, final_report, recipe, u_boot
from uefi import disk, edk2

from qemu import debian, linux, sample
from qemu.boards import BOARDS
from qemu.build import built
from qemu.entry import SCTLR_C, SCTLR_M
from qemu.handoff import device_tree
from qemu.layout import INITRD

pytest_plugins = ["commands", "uefi"]

GRUB = "efi/boot/bootarm.efi"


def bootefi(file, bootargs="${bootargs}", tree="${fdtcontroladdr}"):
    return (f'setenv bootargs "{bootargs}"; load mmc 0 ${{kernel_addr_r}} {file}; '
            f"bootefi ${{kernel_addr_r}} {tree}")


def start(loader, name, volume):
    """Boots the volume's zImage and initrd."""
    board = BOARDS[name]
    (volume / GRUB).parent.mkdir(parents=True)
    (volume / "grub.cfg").write_text(f"linux /zImage {board.linux.bootargs}\ninitrd /initrd\nboot")
    if loader.endswith("grub"):
        shutil.copy(built("guest/grub.efi"), volume / GRUB)
    if loader == "edk2":
        return edk2(board, "-kernel", volume / "zImage", "-initrd", volume / "initrd",
                    "-append", board.linux.bootargs)
    if loader == "edk2-grub":
        return edk2(board, *disk(volume))
    add_dtb(name, volume)
    if loader == "bootz":
        return u_boot(name, volume, recipe("U-Boot: bootz", "u-boot"))
    file, bootargs = (GRUB, "") if loader.endswith("grub") else ("zImage", "initrd=/initrd")
    tree = "${fdt_addr_r}" if board.linux.dtb else "${fdtcontroladdr}"
    return u_boot(name, volume, "load mmc 0 ${fdt_addr_r} board.dtb\n"
                  + bootefi(file, f"${{bootargs}} {bootargs}", tree))


# U-Boot leaves the caches on for virt, and turns them off for vexpress. EDK2 hangs in HYP mode.
ROUTES = [("edk2", "virt"), ("bootefi", "vexpress-a9"), ("bootefi-grub", "virt-hyp"),
          ("edk2-grub", "virt"), ("bootefi", "virt"), ("bootefi", "virt-hyp"),
          ("bootefi-grub", "virt"), ("bootefi-grub", "vexpress-a9"), ("bootz", "virt"),
          ("bootz", "vexpress-a9")]


@pytest.mark.boards
@pytest.mark.parametrize("loader, name, codec", [
    pytest.param(*route, codec, marks=[] if route in ROUTES[:3] and codec == "gzip"
                 else pytest.mark.exhaustive) for route in ROUTES for codec in CODECS])
def test_one_signed_file_reaches_userspace(packed, signed, volume, loader, name, codec):
    board = BOARDS[name]
    shutil.copy(signed(packed(debian.kernel(board.linux.kernel), codec)), volume / "zImage")
    shutil.copy(linux.initrd(), volume / "initrd")
    with start(loader, name, volume) as machine:
        machine.expect(linux.GREETING)
    assert ("started in HYP mode" in machine.console) == board.hyp
    vendor = {"edk2": "EDK II", "bootefi": "Das U-Boot", "bootz": None}[loader.split("-")[0]]
    assert re.findall(r"efi: EFI v[\d.]+ by (.*)", machine.console) == [vendor] * bool(vendor)
    assert ("Remapping and enabling EFI services" in machine.console) == bool(vendor)
    assert "UEFI virtual mapping missing" not in machine.console
    if vendor == "EDK II":  # Linux has called the firmware at its new addresses
        assert re.search(r"rtc-efi.*setting system clock", machine.console)


@pytest.mark.parametrize("loader, name", [("bootefi", "virt-hyp"), ("edk2-grub", "virt"),
                                          ("bootz", "virt")])
def test_signed_sample_kernel_with_its_initrd(zimage, signed, volume, loader, name):
    shutil.copy(signed(zimage("--efi")), volume / "zImage")
    (volume / "initrd").write_bytes(INITRD)
    with start(loader, name, volume) as machine:
        report = final_report(machine)
    assert not report["sctlr"] & (SCTLR_M | SCTLR_C)
    assert report["initrd_crc"] == zlib.crc32(INITRD)
    assert BOARDS[name].linux.bootargs in report.text("bootargs")
    assert report["cpsr"] & 0x1F == (0x1A if BOARDS[name].hyp else 0x13)


def test_files_named_on_the_command_line(zimage, volume):
    board = BOARDS["virt"]
    shutil.copy(zimage("--efi"), volume / "zImage")
    (volume / "boot").mkdir()
    (volume / "boot/first").write_bytes(INITRD)
    (volume / "second").write_bytes(b"second")
    (volume / "own.dtb").write_bytes(device_tree(board, [], more='model = "named";'))
    bootargs = "initrd=/boot/first rd.initrd=none dtb=own.dtb initrd=second"
    with u_boot("virt", volume, bootefi("zImage", bootargs)) as machine:
        report = final_report(machine)
    assert (report.text("model"), report.text("bootargs")) == ("named", bootargs)
    assert report["initrd_crc"] == zlib.crc32(INITRD + b"\0second")


def test_firmware_goes_on_after_each_failure(cli, zimage, volume):
    whole = zimage("--efi").read_bytes()
    middle = len(whole) // 2
    (volume / "damaged").write_bytes(whole[:middle] + b"damage" + whole[middle + 6:])
    (volume / "misplaced").write_bytes(cli.pack(whole, "--zreladdr", "0x90008000"))
    (volume / "whole").write_bytes(whole)
    with u_boot("virt", volume, "") as machine:
        for file, bootargs, outcome in [
                ("damaged", "quiet", "piggy: payload damaged"),
                ("misplaced", "quiet", "piggy: no room"),
                ("whole", "dtb=absent", "piggy: EFI error 8000000e reading absent"),
                ("whole", "dtb=damaged", "piggy: broken DTB"), ("whole", "quiet", "Booting")]:
            machine.expect("=> ")
            machine.type(bootefi(file, bootargs).replace("mmc", "virtio") + "\n")
            machine.expect(outcome)
        machine.wait()
    assert sample.Report(machine.semihosting)["start"] == 0x40000000 + sample.TEXT_OFFSET


def test_boot_goes_on_without_files_that_linux_does_without(zimage, volume):
    shutil.copy(zimage("--efi"), volume / "zImage")
    (volume / "empty").touch()
    with u_boot("virt", volume, bootefi("zImage", "initrd=absent dtb=empty")) as machine:
        machine.wait()
        assert not final_report(machine).text("initrd_start")
    assert "8000000e reading absent" in machine.console and "file is empty" in machine.console


@pytest.mark.parametrize("has_tree", [False, True])
def test_commands_read_a_signed_file(cli, piggy, zimage, signed, codec, has_tree):
    tree = debian.dtb("vexpress-v2p-ca9")
    unsigned = zimage("--efi", *["--dtb", tree] * has_tree, codec=codec)
    data = signed(unsigned).read_bytes()
    assert cli.layers(data)[-1] == "signature" and len(cli.inspect(data)["dtbs"]) == has_tree
    assert "signature" in cli.verify(data)
    assert cli.unpack(data) == sample.image()
    assert cli.refusal(data).endswith("give --discard signature")
    assert cli.pack(data, "--codec", codec, "--discard", "signature") == unsigned.read_bytes()
    piggy("plan", signed(unsigned), "--ram", "0x60000000:64M", "--load", "0x60008000")
