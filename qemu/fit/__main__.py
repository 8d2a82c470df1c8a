"""Boots sample Images under the meter, and fits each decoder's model on each core to them."""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from qemu import debian
from qemu.bench.kernels import CORES, DEBIAN_KERNELS, Kernel, linux_wrappers, unpack_kernel
from qemu.bench.measure import BootFailed, boot_cost
from qemu.bench.results import with_variants
from qemu.build import ROOT, built
from qemu.fit.images import LINUX, LINUX_TOOLS, LinuxWrapper, Wrapped, with_linux, with_piggy
from qemu.fit.samples import LARGE, PIECE, samples
from qemu.fit.solve import fit, weigh

TABLE = ROOT / "host/estimate/models.inc"
HEAD = "/* Written by make fit. Each row is a struct decoder_model. */"
SLOW_CODECS = ("xz", "lzma")
CODED_NOISE, PACKED, LITERALS = 2, 3, 4  # in enum term

Wrap = Callable[[Kernel], Wrapped]


@dataclass(frozen=True)
class Observation:
    """Of one decoder on one sample."""
    terms: list[int]
    ratio: float  # of the stream to the yardstick
    cycles: dict[str, int]  # by core; empty if it was not booted


def codec_of(decoder: str) -> str:
    return decoder.removeprefix(LINUX).split()[0]


def observe(decoder: str, wrap: Wrap, cache: Path, kernel: Kernel) -> Observation:
    wrapped = wrap(kernel)
    survey = json.loads(subprocess.check_output(
        [built("fit/terms"), kernel.image, wrapped.stream, codec_of(decoder)]))
    is_spared = kernel.name == LARGE and codec_of(decoder) in SLOW_CODECS
    cycles = {cpu: boot_cost(placed, cpu, zimage, cache=cache).cycles
              for cpu, (placed, zimage) in wrapped.boots.items() if not is_spared}
    return Observation(survey["terms"], wrapped.stream.stat().st_size / survey["yardstick"], cycles)


def linux_decoders(args: argparse.Namespace, scratch: Path) -> dict[str, Wrap]:
    wrappers: dict[str, dict[str, LinuxWrapper]] = {codec: {} for codec in LINUX_TOOLS}
    for flavour, cpus in DEBIAN_KERNELS.items():
        kernel = unpack_kernel(flavour, cpus, debian.kernel(flavour), scratch / flavour)
        for codec, zimage in linux_wrappers(kernel, [*wrappers], args.linux, args.cache).items():
            wrappers[codec] |= dict.fromkeys(cpus, LinuxWrapper(zimage, kernel.text_offset))
    return {LINUX + codec: partial(with_linux, codec=codec, wrappers=wrappers[codec])
            for codec in wrappers}


def fit_weights(rows: Sequence[list[int]], cycles: Sequence[int]) -> list[float]:
    """A codec that stores every sample's noise has that term priced as any other literal."""
    if max(row[CODED_NOISE] for row in rows) > PIECE // 2:
        return fit(rows, cycles)
    merged = [[*row] for row in rows]
    for row in merged:
        noise, row[CODED_NOISE] = row[CODED_NOISE], 0
        row[PACKED] += noise
        row[LITERALS] += noise
    weights = fit(merged, cycles)
    weights[CODED_NOISE] = weights[PACKED] + weights[LITERALS]
    return weights


def fit_rows(decoder: str, observations: Mapping[str, Observation]) -> list[str]:
    """`observations` are by sample."""
    booted = [seen for seen in observations.values() if seen.cycles]
    ratio, rows = observations[LARGE].ratio, []
    for cpu in CORES:
        weights = fit_weights([seen.terms for seen in booted],
                              [seen.cycles[cpu] for seen in booted])
        worst = max(abs(weigh(seen.terms, weights) / seen.cycles[cpu] - 1) for seen in booted)
        print(f"{decoder:18}{cpu:11}fits its worst sample within {worst:.0%}", flush=True)
        cells = ", ".join(f"{round(weight, 3):.4g}" for weight in weights)
        rows.append(f'{{"{decoder}", "{cpu}", {ratio:.3f}, {{{cells}}}}},')
    return rows


def write_table(decoder: str, new_rows: list[str]) -> None:
    """Keeps the rows of the other decoders."""
    table: dict[str, list[str]] = {}
    for row in TABLE.read_text().splitlines()[1:]:
        table.setdefault(row.split('"')[1], []).append(row)
    table[decoder] = new_rows
    TABLE.write_text("\n".join([HEAD, *(row for rows in table.values() for row in rows), ""]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="qemu.fit", description=__doc__)
    parser.add_argument("codecs", nargs="+", help='piggy\'s, and "linux" for all of Linux\'s')
    parser.add_argument("--linux", type=Path, required=True, help="a tarball of Linux's source")
    parser.add_argument("--cache", type=Path, required=True, help="for wrappers and figures")
    args = parser.parse_args()
    ours = with_variants([codec for codec in args.codecs if codec != "linux"])
    decoders: dict[str, Wrap] = {codec: partial(with_piggy, codec=codec) for codec in ours}
    with (tempfile.TemporaryDirectory() as scratch,
          ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool):
        kernels = samples(Path(scratch))
        if "linux" in args.codecs:
            decoders |= linux_decoders(args, Path(scratch))
        for decoder, wrap in decoders.items():
            seen = pool.map(partial(observe, decoder, wrap, args.cache / "figures"), kernels)
            by_sample = dict(zip([kernel.name for kernel in kernels], seen))
            write_table(decoder, fit_rows(decoder, by_sample))


if __name__ == "__main__":
    try:
        main()
    except (BootFailed, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"fit: {error}")
