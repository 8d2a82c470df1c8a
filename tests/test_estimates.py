"""The cycles that `compare` estimates are near the meter's, on an Image they were not fitted to."""
import json

import pytest
from conftest import CODECS
from inputs import compress

from qemu import debian
from qemu.bench.kernels import CORES
from qemu.bench.measure import boot_cost
from qemu.bench.results import with_variants
from qemu.boards import KIB, MIB
from qemu.fit import samples
from qemu.fit.images import LinuxWrapper
from qemu.fit.solve import fit

TOLERANCE = 0.1  # tighter than the manual's, so that a drift shows here first


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """A kernel in small: code, data, padding and a compressed initramfs."""
    pieces = [samples.piece("armmp", percent, 64 * KIB) for percent in (5, 20, 45, 80)]
    image = b"".join([*pieces, bytes(MIB), samples.initrd()[4 * MIB:][:64 * KIB]])
    return samples.as_kernel("Image", image, tmp_path_factory.mktemp("estimates"))


def estimates(piggy, path, cpu):
    printed = piggy("compare", path, "--json", "--cpu", cpu, "--mhz", 100, "--read-speed", "1M",
                    "--text-offset", "0x8000", "--bss-size", 0).stdout
    return {row["codec"]: row["cycles"] for row in json.loads(printed)["choices"]}


def test_each_codec_on_each_core(piggy, kernel):
    estimated = {cpu: estimates(piggy, kernel.image, cpu) for cpu in CORES}
    drifted = {}
    for codec in with_variants(CODECS):
        zimage = kernel.image.with_name("zImage")
        piggy(*kernel.pack_command(codec, zimage)[1:])
        for cpu in CORES:
            ratio = estimated[cpu][codec] / boot_cost(kernel, cpu, zimage).cycles
            if abs(ratio - 1) > TOLERANCE:
                drifted[codec, cpu] = round(ratio, 2)
    assert not drifted, "run `make fit FIT_CODECS=...` for these codecs"


def test_wrapper_of_linux_as_debian_built_it(piggy, kernel):
    image, zimage = kernel.image.read_bytes(), kernel.image.with_name("vmlinuz")
    wrapper = LinuxWrapper(debian.kernel("marvell"), kernel.text_offset)
    zimage.write_bytes(wrapper.around(compress("xz", image), len(image)))
    assert estimates(piggy, zimage, "arm926")["input"] == pytest.approx(
        boot_cost(kernel, "arm926", zimage).cycles, rel=0.15)


def test_fit_finds_exact_weights_and_no_negative_one():
    rows = [[1, 10, 0], [1, 20, 5], [1, 5, 9], [1, 40, 1]]
    assert fit(rows, [7 + 3 * a + 2 * b for _, a, b in rows]) == pytest.approx([7, 3, 2])
    assert fit(rows, [70 + 3 * a - 2 * b for _, a, b in rows])[2] == 0
