"""The cost of a boot in modelled cycles, and of a command on this machine."""
import hashlib
import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from qemu.bench.kernels import Core, Kernel
from qemu.boards import CORES, FLASH_SIZE, MIB
from qemu.build import ROOT, built
from qemu.entry import CACHES_ON
from qemu.layout import Layout
from qemu.machine import major_version
from qemu.runner import Setup, run

RAM_SIZE, TREE_AT = 160 * MIB, 128 * MIB
CLEAR_LOAD = 64 * MIB
LOW_LOAD = 0x8000  # in the kernel's way
COPY_STEP = 64
BOOT_TIMEOUT = 3600  # seconds, for billions of instructions under the meter

Figures = dict[str, int]


class BootFailed(Exception):
    """A figure would mean nothing."""


@dataclass(frozen=True)
class Cost:
    instructions: int
    cycles: int
    before_mmu: int  # the cycles until the D-cache is on


@dataclass(frozen=True)
class Usage:
    cpu_milliseconds: int
    peak_bytes: int


def remembered(cache: Path | None, causes: Sequence[bytes],
               measure: Callable[[], Figures]) -> Figures:
    """The figures of `measure`, kept in `cache` under a hash of all that decides them."""
    if not cache:
        return measure()
    key = hashlib.sha256(b"".join(hashlib.sha256(cause).digest() for cause in causes))
    path = cache / f"{key.hexdigest()[:32]}.json"
    if not path.exists():
        text = json.dumps(measure())
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=cache, delete=False) as unfinished:
            unfinished.write(text)
        os.replace(unfinished.name, path)
    return dict(json.loads(path.read_text()))


def meter_arguments(cpu: str, *options: str) -> list[str]:
    return ["-plugin", ",".join([str(built(f"plugins/meter-{cpu}.so")), *options])]


def meter_figures(printed: str) -> Figures:
    """All that the meter reports, from QEMU's standard error."""
    return dict(json.loads(re.findall(r"meter: (.*)", printed)[0]))


def _metered_run(setup: Setup, expected_at: int, expected: bytes, cache: Path | None,
                 *options: str) -> Cost:
    """The cost of a run that must leave these bytes in RAM."""
    def measure() -> Figures:
        result = run(replace(setup, arguments=meter_arguments(str(setup.board.cpu), *options),
                             timeout=BOOT_TIMEOUT))
        if result.outcome != "reached":
            raise BootFailed(f"the boot ended as {result.outcome}: {result.console}")
        if result.read(expected_at, len(expected)) != expected:
            raise BootFailed("the kernel arrived damaged")
        return meter_figures(result.errors)

    facts = (major_version(), setup.board.machine, setup.board.cpu, [*setup.blobs], setup.pc,
             *options)
    model = [path.read_bytes() for path in sorted(ROOT.glob("qemu/meter/**/*.[ch]"))]
    figures = remembered(cache, [repr(facts).encode(), *model, *setup.blobs.values(), expected],
                         measure)
    return Cost(figures["instructions"], figures["cycles"], figures["before_mmu"])


def boot_cost(kernel: Kernel, cpu: str, zimage: Path, load: int = CLEAR_LOAD,
              cache: Path | None = None) -> Cost:
    """From the zImage's first instruction to the kernel's."""
    layout = Layout(CORES[cpu], RAM_SIZE, load, handoff_at=TREE_AT, initrd_at=None)
    zreladdr = layout.address(kernel.text_offset)
    setup = replace(layout.setup(zimage.read_bytes()), stop_at=zreladdr)
    return _metered_run(setup, zreladdr, kernel.image.read_bytes(), cache)


def flash_cost(kernel: Kernel, cpu: str, core: Core, zimage: Path, cache: Path | None) -> Cost:
    """Of the same stream in an image that runs from flash."""
    layout = Layout(CORES[cpu], RAM_SIZE, handoff_at=TREE_AT, initrd_at=None)
    zreladdr = layout.address(kernel.text_offset)
    facts = json.loads(subprocess.check_output([built("piggy"), "inspect", "--json", zimage]))
    layer = facts["layers"][1]
    with tempfile.TemporaryDirectory() as scratch:
        stream, rom = Path(scratch, "stream"), Path(scratch, "rom")
        stream.write_bytes(zimage.read_bytes()[layer["offset"]:][:layer["size"]])
        subprocess.run([*kernel.pack_command(facts["codec"], rom), "--stream", stream, "--rom",
                        "--zreladdr", hex(zreladdr)], check=True)
        setup = replace(layout, load=layout.in_flash()).setup(rom.read_bytes())
    return _metered_run(replace(setup, stop_at=zreladdr), zreladdr, kernel.image.read_bytes(),
                        cache, f"flash={setup.pc}:{FLASH_SIZE}:{core.flash_word_cycles}")


def copy_cost(kernel: Kernel, cpu: str, cache: Path | None = None) -> Cost:
    board, program = CORES[cpu], built("bench/copy.bin").read_bytes()
    image = kernel.image.read_bytes()
    source, size = board.ram_base + MIB, len(image) + -len(image) % COPY_STEP
    setup = Setup(board, {board.ram_base: program, source: image}, board.ram_base, source, size,
                  RAM_SIZE, CACHES_ON, stop_at=board.ram_base + len(program))
    return _metered_run(setup, source + size, image, cache)


def host_name() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str((models or [os.uname().machine])[0])


def usage_of(command: Sequence[str | Path]) -> Usage:
    """Through time(1), since a child of this process would inherit its peak memory."""
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, check=False,
                          env=os.environ | {"OMP_WAIT_POLICY": "passive"})  # waiting is no work
    if done.returncode:
        raise subprocess.SubprocessError(done.stderr.splitlines()[0])
    user, system, kibibytes = done.stderr.split()[-3:]
    return Usage(round((float(user) + float(system)) * 1000), int(kibibytes) * 1024)


def tool_usage(tool: str, image: Path, cache: Path) -> Usage:
    """Of a standard compressor, given with its options."""
    version = subprocess.check_output([tool.split()[0], "--version"])
    causes = [f"{tool} {host_name()}".encode(), version, image.read_bytes()]
    return Usage(**remembered(cache, causes, lambda: vars(usage_of([*tool.split(), "-c", image]))))
