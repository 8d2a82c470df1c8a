"""The make targets from vmlinux to uImage, and the containers that loaders take."""
import gzip
import re
import shutil
import subprocess
import zlib

from booting import boot

from qemu import sample
from qemu.boards import BOARDS, MIB
from qemu.build import BUILD, ROOT, built
from qemu.layout import Layout
from qemu.machine import Machine

pytest_plugins = ["commands"]

ALL_STEPS = ["Image", "piggy.gzip", "compressed/vmlinux", "zImage", "uImage"]


def test_chain_leaves_each_file_and_remakes_only_what_is_stale(cli, tmp_path):
    kernel = shutil.copy(sample.vmlinux(), tmp_path / "vmlinux")

    def make(*variables):
        output = subprocess.run(
            ["make", "--no-print-directory", "-C", ROOT, f"BUILD={BUILD}", f"CHAIN={tmp_path}",
             "--assume-old", built("piggy").relative_to(ROOT), f"KERNEL={kernel}", *variables,
             "zImage", "uImage"], stdout=subprocess.PIPE, text=True, check=True).stdout
        return re.findall(rf"(?m)^  [A-Z]+ +{tmp_path}/(\S+)$", output)

    assert make() == ALL_STEPS
    files = {name: (tmp_path / name).read_bytes() for name in ALL_STEPS}
    assert gzip.decompress(files["piggy.gzip"]) == files["Image"] == sample.image()
    assert files["zImage"] == files["uImage"][64:] \
        == cli.pack(kernel.read_bytes(), "--codec", "gzip")
    assert make() == []
    assert make("LOADADDR=0x60008000") == ["uImage"]
    assert make("PACKFLAGS=--banner") == ALL_STEPS[2:]
    kernel.touch()
    assert make("PACKFLAGS=--banner") == ALL_STEPS


def test_elf_loader_boots_the_elf_format(packed):
    elf = packed(sample.vmlinux(), "lz4", "--format", "elf", "--load", "0x60400000",
                 "--console", "semihosting")
    with Machine(BOARDS["vexpress-a9"], 16 * MIB,
                 ["-device", f"loader,file={elf},cpu-num=0"]) as machine:
        machine.wait()
    assert sample.Report(machine.semihosting)["image_crc"] == zlib.crc32(sample.image())


def test_ram_that_inspect_calls_needed_is_enough_and_no_more(cli, packed):
    zimage = packed(sample.vmlinux(), "gzip", "--console", "semihosting")
    needed = cli.inspect(zimage.read_bytes())["ram_needed"]

    def boot_in(size):
        return boot(zimage, Layout(load=0x8000, banks=[range(size)], atags=True, handoff_at=0x100,
                                   initrd_at=None))
    boot_in(needed).assert_entered()
    assert not boot_in(needed - 4096).report
