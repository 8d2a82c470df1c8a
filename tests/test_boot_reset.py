"""--on-failure reset. A reset ends QEMU, but for the test with U-Boot."""
import re
import shutil
import struct
import zlib
from dataclasses import replace

import pytest
from booting import boot, damaged
from loaders import add_dtb, final_report, u_boot

from qemu.boards import BOARDS, KIB, MIB
from qemu.build import ROOT
from qemu.handoff import device_tree
from qemu.layout import Layout

RESET = ["--on-failure=reset"]
VEXPRESS_REBOOT = ["--reset-reg=0x100000a4=0xc0900000"]
NO_WAY = "piggy: found no way to reset"


def psci(method, compatible="arm,psci-0.2"):
    return f'psci {{ compatible = "maker,psci", "{compatible}"; method = "{method}"; }};'


def fail(zimage, layout, *options, appended=b""):
    run = boot(damaged(zimage(*options, codec="lz4")) + appended, layout).run
    assert "payload damaged" in run.complaint
    return run


@pytest.mark.parametrize("board, more", [
    ("virt", psci("hvc")), ("virt-hyp", f'firmware {{ {psci("smc", "arm,psci-1.0")} }};')],
    ids=["hvc", "smc"])
def test_reset_through_psci_and_only_if_asked(zimage, board, more):
    layout = Layout(BOARDS[board], more=more, handoff_at=0x9000)  # the tree has to move
    assert fail(zimage, layout, *RESET).outcome == "exited"
    assert fail(zimage, layout).outcome == "halted"


def test_psci_of_a_tree_that_an_appended_one_replaces(zimage):
    layout = Layout(BOARDS["virt"], more=psci("hvc"), handoff_at=0x9000)
    run = fail(zimage, layout, *RESET, "--trailing-dtb=always",
               appended=device_tree(layout.board, []))
    assert run.outcome == "exited"


def test_reset_through_the_syscon_of_a_zynq(zimage):
    more = """reboot { compatible = "syscon-reboot"; regmap = <&slcr>; offset = <0x200>;
                       mask = <1>; };
        bus { #address-cells = <1>; #size-cells = <1>; ranges = <0 0xf8000000 0x1000>;
            slcr: slcr@0 { compatible = "syscon"; reg = <0 0x1000>; }; };"""
    unlock = "--write-reg=0xf8000008=0xdf0d"
    layout = Layout(BOARDS["xilinx-zynq-a9"], more=more)
    run = fail(zimage, layout, *RESET, unlock, "--write-reg=0xe0000000=0x14")
    assert run.outcome == "exited"


def test_syscon_keeps_other_bits_and_serves_when_psci_traps(zimage):
    """RAM stands in for the register, and this core has no HVC."""
    layout = Layout(others={12 * MIB: b"abcdefgh"})
    layout = replace(layout, more=psci("hvc") + f"""
        syscon {{ reg = <{layout.address(12 * MIB)} 8>; reg-io-width = <2>;
            reboot {{ compatible = "syscon-reboot"; offset = <2>; mask = <0xff00>;
                      value = <0x5858>; }}; }};""")
    run = fail(zimage, layout, *RESET)
    assert run.read(layout.address(12 * MIB), 8) == b"abcXefgh" and NO_WAY not in run.console


@pytest.mark.parametrize("board, more", [
    ("virt", ""), ("virt", psci("hvc", "arm,psci")), ("virt-hyp", psci("hvc"))],
    ids=["nothing", "PSCI 0.1", "HVC in HYP mode"])
def test_no_way_to_reset_is_reported(zimage, board, more):
    run = fail(zimage, Layout(BOARDS[board], more=more), *RESET)
    assert run.outcome == "halted" and run.console.count(NO_WAY) == 1


def test_damaged_stub_makes_only_the_writes_that_are_whole(zimage):
    whole = zimage(*VEXPRESS_REBOOT, codec="lz4").read_bytes()
    value_at = whole.index(bytes.fromhex("a4000010000090c0")) + 4
    for offset, outcome in ((value_at + 8, "exited"), (value_at, "halted")):
        data = bytearray(whole)
        data[offset] ^= 1
        run = boot(data).run
        assert "stub damaged" in run.complaint and run.outcome == outcome
        assert (NO_WAY in run.console) == (outcome == "halted")


def write_environment(path, lines):
    """The second flash of QEMU's virt board, where its U-Boot keeps 256 KiB of variables."""
    data = "\0".join(lines).encode().ljust(256 * KIB - 4, b"\0")
    with path.open("wb") as flash:
        flash.write(struct.pack("<I", zlib.crc32(data)) + data)
        flash.truncate(64 * MIB)


def test_u_boot_falls_back_from_a_damaged_slot(zimage, tmp_path):
    card, flash = tmp_path / "card", tmp_path / "flash"
    card.mkdir()
    good = zimage(*RESET, codec="lz4")
    (card / "zImage.a").write_bytes(damaged(good))
    shutil.copy(good, card / "zImage.b")
    add_dtb("virt", card)
    [script] = re.findall(r"(?s)```u-boot\n(.*?)```", (ROOT / "docs/watchdog.md").read_text())
    write_environment(flash, ["bootdelay=1", "kernel_addr_r=0x40400000", "fdt_addr_r=0x43f00000",
                              "counter=0x50000000",
                              *script.replace("mmc 0", "virtio 0").splitlines()])
    arguments = ["-action", "reboot=reset", "-drive", f"if=pflash,unit=1,format=raw,file={flash}"]
    with u_boot("virt", card, "", arguments, is_interrupted=False) as machine:
        machine.wait()
        final_report(machine)
    events = re.findall(r"(?m)^(Slot \w|piggy: payload damaged)", machine.console)
    assert events == ["Slot a", "piggy: payload damaged"] * 2 + ["Slot b"]
