"""The cost of a boot in modelled cycles, and of a command on this machine."""
import json
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from qemu.bench.kernels import Kernel
from qemu.boards import CORES, MIB
from qemu.build import built
from qemu.entry import CACHES_ON
from qemu.layout import Layout
from qemu.runner import Setup, run

RAM_SIZE, TREE_AT = 160 * MIB, 128 * MIB
CLEAR_LOAD = 64 * MIB
LOW_LOAD = 0x8000  # in the kernel's way
COPY_STEP = 64


class BootFailed(Exception):
    """A figure would mean nothing."""


@dataclass(frozen=True)
class Cost:
    instructions: int
    cycles: int


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int


def metered_run(setup: Setup, expected_at: int, expected: bytes) -> Cost:
    """The cost of a run that must leave these bytes in RAM."""
    result = run(replace(setup, arguments=["-plugin", built("plugins/meter.so")]))
    if result.outcome != "reached":
        raise BootFailed(f"the boot ended as {result.outcome}: {result.console}")
    if result.read(expected_at, len(expected)) != expected:
        raise BootFailed("the kernel arrived damaged")
    counts = json.loads(re.findall(r"meter: (.*)", result.errors)[0])
    return Cost(counts["instructions"], counts["cycles"])


def boot_cost(kernel: Kernel, zimage: Path, load: int) -> Cost:
    """From the zImage's first instruction to the kernel's."""
    layout = Layout(CORES[kernel.cpu], RAM_SIZE, load, handoff_at=TREE_AT, initrd_at=None)
    zreladdr = layout.address(kernel.text_offset)
    setup = replace(layout.setup(zimage.read_bytes()), stop_at=zreladdr)
    return metered_run(setup, zreladdr, kernel.image.read_bytes())


def copy_cost(kernel: Kernel) -> Cost:
    board, program = CORES[kernel.cpu], built("bench/copy.bin").read_bytes()
    image = kernel.image.read_bytes()
    source, size = board.ram_base + MIB, len(image) + -len(image) % COPY_STEP
    setup = Setup(board, {board.ram_base: program, source: image}, board.ram_base, source, size,
                  RAM_SIZE, CACHES_ON, stop_at=board.ram_base + len(program))
    return metered_run(setup, source + size, image)


def usage_of(command: Sequence[str | Path]) -> Usage:
    """Through time(1), since a child of this process would inherit its peak memory."""
    done = subprocess.run(["/usr/bin/time", "-f", "%e %M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise subprocess.SubprocessError(done.stderr.splitlines()[0])
    seconds, kibibytes = done.stderr.split()[-2:]
    return Usage(float(seconds), int(kibibytes) * 1024)
