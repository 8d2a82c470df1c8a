"""Debian's kernels, repacked, reach userspace."""
import re
import subprocess
from dataclasses import replace

import pytest
from conftest import CODECS

from qemu import debian, linux
from qemu.boards import BOARDS
from qemu.build import BUILD, ROOT

# `make test` boots every codec on the board where Linux starts soonest, and a few more boards.
QUICK = [*(("virt", codec) for codec in CODECS),
         *((name, "gzip") for name in ("vexpress-a9", "vexpress-a15", "virt-hyp", "palmetto-bmc"))]
CASES = [pytest.param(name, codec, marks=[] if (name, codec) in QUICK else pytest.mark.exhaustive)
         for name, board in BOARDS.items() if board.linux for codec in CODECS]


@pytest.mark.boards
@pytest.mark.parametrize("name, codec", CASES)
def test_linux_reaches_userspace(packed, name, codec):
    board = BOARDS[name]
    with linux.start(board, packed(debian.kernel(board.linux.kernel), codec)) as machine:
        if board.hyp:
            machine.expect("started in HYP mode")
        assert f"-{board.linux.kernel} on " in machine.expect(linux.GREETING)[0]


def test_linux_with_an_appended_tree_gets_initrd_and_command_line_from_atags(packed, tmp_path):
    board, zimage = BOARDS["vexpress-a9"], tmp_path / "zImage"
    zimage.write_bytes(packed(debian.kernel("armmp"), "gzip").read_bytes()
                       + debian.dtb(board.linux.dtb).read_bytes())
    without_tree = replace(board, linux=replace(board.linux, dtb=None))
    with linux.start(without_tree, zimage, "from=atags") as machine:
        machine.expect("Kernel command line: .* from=atags")
        machine.expect(linux.GREETING)


@pytest.mark.exhaustive
def test_make_demo():
    output = subprocess.run(["make", "-s", "-C", ROOT, f"BUILD={BUILD}", "demo"],
                            stdout=subprocess.PIPE, text=True, timeout=1800, check=True).stdout
    assert re.search(linux.GREETING, output)
    sizes = [int(size.replace(",", "")) for size in re.findall(r"zImage +([\d,]+) bytes", output)]
    assert sizes == [path.stat().st_size
                     for path in (debian.kernel("armmp"), ROOT / BUILD / "demo.zImage")]
