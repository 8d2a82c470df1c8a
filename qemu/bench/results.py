"""All the figures for one kernel, measured side by side."""
import subprocess
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path

from qemu.bench.kernels import CORES, Core, Kernel
from qemu.bench.measure import (CLEAR_LOAD, LOW_LOAD, Cost, Usage, boot_cost, copy_cost, flash_cost,
                                tool_usage, usage_of)
from qemu.build import built

# The codecs that Linux has too, each with its own tool.
TOOLS = {"lz4": "lz4 -12", "gzip": "gzip -9", "xz": "xz -9e -T1"}
SMALLEST = "dense --smallest"
# Also loaded in the kernel's way, and run from flash: in the fastest codec, these weigh most.
MOVED = "lz4"


def with_variants(codecs: Sequence[str]) -> list[str]:
    """In the order of the tables. A variant is a codec's name followed by options."""
    variants = sorted(codecs, key=lambda codec: [*TOOLS, codec].index(codec))
    options = subprocess.check_output([built("piggy"), "pack", "--help"], text=True)
    codec, option = SMALLEST.split()
    return variants + [SMALLEST] * (codec in codecs and option in options)


def rivals(codec: str) -> tuple[str, str]:
    """The codecs of Linux's wrapper that this one is compared with, in bytes and in cycles."""
    return (codec, codec) if codec in TOOLS else ("xz", "xz" if codec == SMALLEST else "gzip")


@dataclass(frozen=True)
class Wrapper:
    size: int
    cost: Cost
    moved: Cost | None


@dataclass(frozen=True)
class Results:
    """On one core. The mappings are by codec."""
    kernel: Kernel
    core: Core
    image_size: int
    piggy: Mapping[str, Wrapper]
    linux: Mapping[str, Wrapper]
    copy: Cost
    in_flash: Cost | None  # of piggy's MOVED

    @property
    def title(self) -> str:
        return f"{self.kernel.name} on {self.core.title}"

    def size_ratio(self, codec: str) -> float:
        return self.piggy[codec].size / self.linux[rivals(codec)[0]].size

    def cycles_ratio(self, codec: str) -> float:
        return self.piggy[codec].cost.cycles / self.linux[rivals(codec)[1]].cost.cycles


@dataclass(frozen=True)
class Packing:
    """The mappings are by codec."""
    kernel: Kernel
    piggy: Mapping[str, Usage]
    tools: Mapping[str, Usage]


class Trial:
    """Queues the work for a kernel. Long jobs go first, so that no core is left idle at the end."""

    def __init__(self, pool: Executor, kernel: Kernel, codecs: Sequence[str], cache: Path) -> None:
        self._pool, self._kernel, self._cache = pool, kernel, cache
        self._zimages = {codec: kernel.image.with_suffix(f".{codec}") for codec in codecs}
        self._packs = {codec: pool.submit(usage_of, kernel.pack_command(codec, path))
                       for codec, path in reversed(self._zimages.items())}
        self._tools = {codec: pool.submit(tool_usage, tool, kernel.image, cache)
                       for codec, tool in TOOLS.items()}

    def _boot(self, cpu: str, codec: str, zimage: Path,
              pack: Future[Usage] | None) -> Callable[[], Wrapper]:
        def cost(load: int) -> Cost:
            if pack:
                pack.result()  # it was queued earlier, so it has started
            return boot_cost(self._kernel, cpu, zimage, load, self._cache)

        clear = self._pool.submit(cost, CLEAR_LOAD)
        moved = self._pool.submit(cost, LOW_LOAD) if codec == MOVED else None
        return lambda: Wrapper(cost=clear.result(), moved=moved.result() if moved else None,
                               size=zimage.stat().st_size)

    def _in_flash(self, cpu: str) -> Cost | None:
        if MOVED not in self._packs:
            return None
        self._packs[MOVED].result()
        return flash_cost(self._kernel, cpu, CORES[cpu], self._zimages[MOVED], self._cache)

    def boot(self, cpu: str, linux: Mapping[str, Path]) -> Callable[[], Results]:
        """Queues the boots on one core, and returns the function that waits for them."""
        theirs = {codec: self._boot(cpu, codec, linux[codec], None) for codec in reversed(TOOLS)}
        ours = {codec: self._boot(cpu, codec, self._zimages[codec], pack)
                for codec, pack in self._packs.items()}
        copy = self._pool.submit(copy_cost, self._kernel, cpu, self._cache)
        in_flash = self._pool.submit(self._in_flash, cpu)
        return lambda: Results(self._kernel, CORES[cpu], self._kernel.image.stat().st_size,
                               {codec: ours[codec]() for codec in self._zimages},
                               {codec: theirs[codec]() for codec in TOOLS}, copy.result(),
                               in_flash.result())

    def packing(self) -> Packing:
        return Packing(self._kernel,
                       {codec: self._packs[codec].result() for codec in self._zimages},
                       {codec: usage.result() for codec, usage in self._tools.items()})
