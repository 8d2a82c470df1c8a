"""Debian's kernels, repacked, reach userspace."""
import pytest
from conftest import CODECS

from qemu import debian, linux
from qemu.boards import BOARDS

QUICK = ["vexpress-a9", "vexpress-a15", "virt-hyp", "palmetto-bmc"]
# Only the armmp kernel is packed with every codec in `make test`: packing takes longest.
CASES = [pytest.param(name, codec, marks=[] if name in QUICK and (
             codec == "gzip" or board.linux.kernel == "armmp") else pytest.mark.exhaustive)
         for name, board in BOARDS.items() if board.linux for codec in CODECS]


@pytest.mark.boards
@pytest.mark.parametrize("name, codec", CASES)
def test_linux_reaches_userspace(packed, name, codec):
    board = BOARDS[name]
    with linux.start(board, packed(debian.kernel(board.linux.kernel), codec)) as machine:
        if board.hyp:
            machine.expect("started in HYP mode")
        assert f"-{board.linux.kernel} on " in machine.expect(linux.GREETING)[0]
