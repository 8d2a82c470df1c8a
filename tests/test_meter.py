"""The benchmark's cycle model, on a program whose cost can be worked out."""
from dataclasses import replace

import pytest

from qemu.bench import measure
from qemu.bench.kernels import Kernel
from qemu.boards import MIB

LINE = 64


@pytest.fixture
def kernel(tmp_path):
    """kernel(SIZE) is as many zeros."""
    def of_size(size):
        image = tmp_path / str(size)
        image.write_bytes(bytes(size))
        return Kernel("zeros", "cortex-a9", image, 0x8000, 0)
    return of_size


def test_copy_costs_what_the_model_says(kernel):
    short, long = (measure.copy_cost(kernel(size)) for size in (MIB, 2 * MIB))
    instructions, extra_beats, streamed_misses = 6, 4 * 3, 2 * (10 + 20)
    assert long.instructions - short.instructions == instructions * MIB // LINE
    assert long.cycles - short.cycles == pytest.approx(
        (instructions + extra_beats + streamed_misses) * MIB // LINE, abs=500)


def test_boot_of_the_wrong_bytes_gives_no_figure(kernel, packed):
    zeros = kernel(4096)
    zimage = packed(zeros.image, "gzip", "--text-offset", zeros.text_offset, "--bss-size", 0)
    assert measure.boot_cost(zeros, zimage, measure.CLEAR_LOAD).cycles > 4096 // 8
    with pytest.raises(measure.BootFailed, match="damaged"):
        measure.boot_cost(replace(zeros, image=kernel(8192).image), zimage, measure.CLEAR_LOAD)
