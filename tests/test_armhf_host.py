"""The packer on a 32-bit ARM host, as Debian's kernel hook runs it."""
import subprocess

from inputs import fit, tree, uimage

from qemu import debian, sample
from qemu.build import built


def on_armhf(*arguments, data):
    return subprocess.run(["qemu-arm", built("armhf/piggy"), *arguments], input=data,
                          stdout=subprocess.PIPE, timeout=1800, check=True).stdout


def test_packs_the_same_bytes(piggy, codec):
    """Pieces from all over a real kernel: code, data and strings."""
    kernel = debian.image("marvell")
    image = b"".join(kernel[start:start + (16 << 10)] for start in range(0, len(kernel), 1 << 19))
    arguments = ["pack", "-", "-o", "-", "--codec", codec, "--text-offset=0x8000", "--bss-size=4",
                 "--efi", "--format=elf"]
    assert on_armhf(*arguments, data=image) == piggy(*arguments, input=image, text=False).stdout


def test_reads_each_container(zimage):
    packed = zimage(codec="dense").read_bytes()
    for data in sample.vmlinux().read_bytes(), uimage(packed), fit(packed, tree()):
        assert on_armhf("unpack", "-", "-o", "-", data=data) == sample.image()
