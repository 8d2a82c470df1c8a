"""The kernels to measure, and Linux's own wrapper around each."""
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from qemu.build import built

WRAPPER_SCRIPT = Path(__file__).with_name("linux-wrapper.sh")
FLASH_WORD_NANOSECONDS = 100  # assumed: NOR flash that gives 16 bits in 50 ns


@dataclass(frozen=True)
class Core:
    title: str
    defconfig: str  # for Linux's wrapper
    megahertz: int

    @property
    def flash_word_cycles(self) -> int:
        return FLASH_WORD_NANOSECONDS * self.megahertz // 1000


# Those that qemu/meter models.
CORES = {"arm926": Core("ARM926", "mvebu_v5_defconfig", 400),
         "cortex-a7": Core("Cortex-A7", "vexpress_defconfig", 1000),
         "cortex-a9": Core("Cortex-A9", "vexpress_defconfig", 1000)}
# Debian's flavours, and the cores that each is measured on.
DEBIAN_KERNELS = {"marvell": ("arm926",), "armmp": ("cortex-a7", "cortex-a9")}


@dataclass(frozen=True)
class Kernel:
    name: str
    cpus: tuple[str, ...]  # which share a defconfig
    image: Path
    text_offset: int
    bss_size: int

    def pack_command(self, codec: str, zimage: Path) -> list[str | Path]:
        """Options may follow the codec's name."""
        return [built("piggy"), "pack", self.image, "-o", zimage, "--codec", *codec.split(),
                "--text-offset", str(self.text_offset), "--bss-size", str(self.bss_size)]


def unpack_kernel(name: str, cpus: tuple[str, ...], source: Path, image: Path) -> Kernel:
    subprocess.run([built("piggy"), "unpack", source, "-o", image], check=True)
    facts = json.loads(subprocess.check_output([built("piggy"), "inspect", "--json", source]))
    return Kernel(name, cpus, image, facts["text_offset"], facts["bss_size"])


def linux_wrappers(kernel: Kernel, codecs: Sequence[str], tarball: Path,
                   cache: Path) -> dict[str, Path]:
    """By codec. They are kept in `cache`, under a hash of all that goes into them."""
    facts = [hex(kernel.text_offset), str(kernel.bss_size), CORES[kernel.cpus[0]].defconfig]
    key = hashlib.sha256(" ".join(facts).encode())
    for path in tarball, kernel.image, WRAPPER_SCRIPT:
        key.update(path.read_bytes())
    key.update(subprocess.check_output(
        [os.environ.get("CROSS_COMPILE", "arm-none-eabi-") + "gcc", "--version"]))
    folder = cache / key.hexdigest()[:16]
    if missing := [codec for codec in codecs if not (folder / codec).exists()]:
        print(f"Building Linux's wrapper around {kernel.name}", file=sys.stderr)
        subprocess.run([WRAPPER_SCRIPT, tarball, kernel.image, *facts, folder, *missing],
                       check=True)
    return {codec: folder / codec for codec in codecs}
