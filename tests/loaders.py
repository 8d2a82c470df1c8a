"""Real U-Boot at its prompt, and the recipes of docs/recipes.md to type there."""
import os
import re
import shutil
import subprocess
import zlib
from contextlib import contextmanager

from qemu import debian, sample
from qemu.boards import BOARDS, MIB
from qemu.build import ROOT, built
from qemu.machine import FATAL_LINE, Machine

RAM_SIZE = 1024 * MIB  # so that virt has RAM at the recipes' addresses too
U_BOOT_VIRT = "/usr/lib/u-boot/qemu_arm/u-boot.bin"


def recipe(heading, language):
    sections = re.split(r"(?m)^## ", (ROOT / "docs/recipes.md").read_text())
    [section] = [text for text in sections if text.startswith(f"{heading}\n")]
    [block] = re.findall(rf"(?s)```{language}\n(.*?)```", section)
    return block


def shell(script, folder):
    path = f"{built('piggy').parent}:{os.environ['PATH']}:/usr/sbin"
    return subprocess.run(["sh", "-ec", script], cwd=folder, env={**os.environ, "PATH": path},
                          stdout=subprocess.PIPE, text=True, timeout=600, check=True).stdout


def add_dtb(name, card):
    board = BOARDS[name]
    if board.linux.dtb:
        shutil.copy(debian.dtb(board.linux.dtb), card / "board.dtb")
        return
    with Machine(board, RAM_SIZE, ["-M", f"dumpdtb={card}/board.dtb"]) as machine:
        machine.wait()


@contextmanager
def u_boot(name, card, commands, more_arguments=(), is_interrupted=True):
    """Starts U-Boot with the card, and types the commands unless it is to boot by itself."""
    board, disk = BOARDS[name], card.with_name("disk")
    shell(f"mke2fs -q -t ext2 -d {card} {disk} 32M", card)
    if name == "vexpress-a9":
        arguments = ["-kernel", built("guest/u-boot-vexpress/u-boot"),
                     "-drive", f"if=sd,format=raw,file={disk}"]
    else:
        arguments = ["-bios", U_BOOT_VIRT, "-drive", f"if=none,id=card,format=raw,file={disk}",
                     "-device", "virtio-blk-device,drive=card"]
        commands = commands.replace("mmc 0", "virtio 0")
    with Machine(board, RAM_SIZE, [*arguments, *more_arguments]) as machine:
        if not is_interrupted:
            yield machine
            return
        machine.expect("Hit any key")
        machine.type(" ")  # harmless if it comes late: autoboot then finds nothing, and ends
        for command in [f"setenv bootargs {board.linux.bootargs}",
                        f"setenv fdt_addr_r {board.ram_base + 63 * MIB:#x}",
                        f"setenv ramdisk_addr_r {board.ram_base + 64 * MIB:#x}",
                        *commands.splitlines()]:
            machine.expect("=> ")
            machine.type(f"{command}\n")
        yield machine


def final_report(machine):
    machine.wait(until=FATAL_LINE)
    report = sample.Report(machine.semihosting)
    assert report, machine.console
    assert report["image_crc"] == zlib.crc32(sample.image())
    return report
