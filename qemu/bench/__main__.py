"""Measures piggy and Linux's wrapper on the same kernels, prints the tables and draws the plot."""
import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from qemu import debian
from qemu.bench.kernels import CORES, linux_wrappers, unpack_kernel
from qemu.bench.measure import BootFailed
from qemu.bench.plot import plot
from qemu.bench.results import TOOLS, measure_kernel
from qemu.bench.tables import report
from qemu.build import BUILD

GENERATED = r"(?s)(?<=<!-- Written by make bench-docs. -->\n).*(?=<!-- End of it. -->)"


def kernel_argument(text: str) -> tuple[str, str, Path]:
    cpu, _, path = text.partition("=")
    if cpu not in CORES or not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not CORE=FILE, with a file that exists and "
                                         f"a core among {', '.join(CORES)}")
    return Path(path).name, cpu, Path(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="qemu.bench", description=__doc__)
    parser.add_argument("--codecs", nargs="+", required=True)
    parser.add_argument("--kernels", nargs="*", type=kernel_argument, default=[],
                        metavar="CORE=FILE", help="besides Debian's")
    parser.add_argument("--linux", type=Path, required=True, help="a tarball of Linux's source")
    parser.add_argument("--cache", type=Path, required=True, help="for Linux's wrappers")
    parser.add_argument("--update", type=Path, metavar="FOLDER", help="where benchmark.md is")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    codecs = sorted(args.codecs, key=lambda codec: [*TOOLS, codec].index(codec))
    sources = [("Debian armmp", "cortex-a9", debian.kernel("armmp")),
               ("Debian marvell", "arm926", debian.kernel("marvell")), *args.kernels]
    all_results = []
    for name, cpu, source in sources:
        with tempfile.TemporaryDirectory() as scratch:
            kernel = unpack_kernel(name, cpu, source, Path(scratch, "Image"))
            linux = linux_wrappers(kernel, list(TOOLS), args.linux, args.cache)
            all_results.append(measure_kernel(kernel, codecs, linux))
        print("\n" + report(all_results[-1]), flush=True)

    picture = Path(args.update or BUILD, "benchmark.svg")
    picture.write_text(plot(all_results))
    print(f"Cycles are modelled, not measured on hardware. The plot is {picture}.")
    if args.update:
        page = args.update / "benchmark.md"
        before, after = re.split(GENERATED, page.read_text())
        page.write_text("\n".join([before, *map(report, all_results), after]))


if __name__ == "__main__":
    try:
        main()
    except (BootFailed, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"bench: {error}")
