"""Measures piggy and Linux's wrapper on the same kernels, prints the tables and draws the plot."""
import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

from qemu import debian
from qemu.bench.kernels import CORES, DEBIAN_KERNELS, linux_wrappers, unpack_kernel
from qemu.bench.measure import BootFailed
from qemu.bench.plot import plot
from qemu.bench.results import TOOLS, Packing, Results, Trial, with_variants
from qemu.bench.tables import boot_report, choice_table, pack_report, summary
from qemu.build import BUILD, ROOT

OPENING, CLOSING = "<!-- Written by make bench-docs. -->", "<!-- End of it. -->"


def kernel_argument(text: str) -> tuple[str, tuple[str, ...], Path]:
    cpu, _, path = text.partition("=")
    if cpu not in CORES or not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not CORE=FILE, with a file that exists and "
                                         f"a core among {', '.join(CORES)}")
    return Path(path).name, (cpu,), Path(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="qemu.bench", description=__doc__)
    parser.add_argument("--codecs", nargs="+", required=True)
    parser.add_argument("--kernels", nargs="*", type=kernel_argument, default=[],
                        metavar="CORE=FILE", help="besides Debian's")
    parser.add_argument("--linux", type=Path, required=True, help="a tarball of Linux's source")
    parser.add_argument("--cache", type=Path, required=True, help="for wrappers and figures")
    parser.add_argument("--update", action="store_true", help="rewrite the manual's figures")
    return parser.parse_args()


def measure(args: argparse.Namespace, pool: Executor,
            scratch: Path) -> tuple[list[Results], list[Packing]]:
    sources = [*((f"Debian {flavour}", cpus, debian.kernel(flavour))
                 for flavour, cpus in DEBIAN_KERNELS.items()), *args.kernels]
    kernels = [unpack_kernel(name, cpus, source, scratch / f"Image{index}")
               for index, (name, cpus, source) in enumerate(sources)]
    wrappers = {kernel: linux_wrappers(kernel, list(TOOLS), args.linux, args.cache)
                for kernel in kernels}
    print("Packing and booting", file=sys.stderr)
    codecs = with_variants(args.codecs)
    trials = {kernel: Trial(pool, kernel, codecs, args.cache / "figures") for kernel in kernels}
    boots = [trials[kernel].boot(cpu, wrappers[kernel])
             for kernel in kernels for cpu in kernel.cpus]
    all_results = []
    for wait in boots:
        all_results.append(wait())
        print("\n" + boot_report(all_results[-1]), flush=True)
    return all_results, [trial.packing() for trial in trials.values()]


def rewrite(page: Path, *sections: str) -> None:
    """Replaces the page's generated sections, in order."""
    first, *kept = re.split(f"(?s){OPENING}.*?{CLOSING}", page.read_text())
    page.write_text(first + "".join(f"{OPENING}\n\n{section}\n{CLOSING}{after}"
                                    for section, after in zip(sections, kept, strict=True)))


def main() -> None:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        pool = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
        try:
            all_results, packings = measure(args, pool, Path(scratch))
        finally:
            pool.shutdown(cancel_futures=True)
    print(pack_report(packings), choice_table(all_results), summary(all_results), sep="\n")

    picture = Path("docs" if args.update else BUILD, "benchmark.svg")
    (ROOT / picture).write_text(plot(all_results))
    print(f"Cycles are modelled, not measured on hardware. The plot is {picture}.")
    if args.update:
        rewrite(ROOT / "docs/benchmark.md", choice_table(all_results),
                "\n".join([*map(boot_report, all_results), pack_report(packings)]))
        rewrite(ROOT / "README.md", summary(all_results[:sum(map(len, DEBIAN_KERNELS.values()))]))


if __name__ == "__main__":
    try:
        main()
    except (BootFailed, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"bench: {error}")
