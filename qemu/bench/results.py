"""All the figures for one kernel."""
import os
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from qemu.bench.kernels import Kernel
from qemu.bench.measure import CLEAR_LOAD, LOW_LOAD, Cost, Usage, boot_cost, copy_cost, usage_of
from qemu.build import built

# The codecs that Linux has too, each with its own tool at its best.
TOOLS = {"lz4": "lz4 -12", "gzip": "gzip -9", "xz": "xz -9e"}


def rivals(codec: str) -> tuple[str, str]:
    """The codecs of Linux's wrapper that this one is compared with, in bytes and in cycles."""
    return (codec, codec) if codec in TOOLS else ("xz", "gzip")


@dataclass(frozen=True)
class Wrapper:
    size: int
    clear: Cost
    low: Cost


@dataclass(frozen=True)
class Results:
    """The mappings are by codec."""
    kernel: Kernel
    image_size: int
    piggy: Mapping[str, Wrapper]
    linux: Mapping[str, Wrapper]
    copy: Cost
    packing: Mapping[str, Usage]
    tools: Mapping[str, Usage]


def _boot_all(kernel: Kernel, zimages: Mapping[str, Path]) -> dict[str, Wrapper]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        boots = {codec: [pool.submit(boot_cost, kernel, path, load)
                         for load in (CLEAR_LOAD, LOW_LOAD)] for codec, path in zimages.items()}
    return {codec: Wrapper(zimages[codec].stat().st_size, clear.result(), low.result())
            for codec, (clear, low) in boots.items()}


def measure_kernel(kernel: Kernel, codecs: Sequence[str], linux: Mapping[str, Path]) -> Results:
    print(f"Packing {kernel.name}", file=sys.stderr)
    zimages = {codec: kernel.image.with_suffix(f".{codec}") for codec in codecs}
    packing = {codec: usage_of([built("piggy"), "pack", kernel.image, "-o", path, "--codec", codec,
                                "--text-offset", str(kernel.text_offset),
                                "--bss-size", str(kernel.bss_size)])
               for codec, path in zimages.items()}
    tools = {codec: usage_of([*tool.split(), "-c", kernel.image]) for codec, tool in TOOLS.items()}
    print(f"Booting {kernel.name}", file=sys.stderr)
    return Results(kernel, kernel.image.stat().st_size, _boot_all(kernel, zimages),
                   _boot_all(kernel, linux), copy_cost(kernel), packing, tools)
