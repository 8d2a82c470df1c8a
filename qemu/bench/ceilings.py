"""Prints sizes and modelled cycles on slices of Debian's kernels, beside their ceilings."""
import argparse
import json
import math
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from qemu import debian
from qemu.bench.kernels import DEBIAN_KERNELS, Kernel
from qemu.bench.measure import Cost, Figures, boot_cost
from qemu.bench.results import with_variants
from qemu.boards import KIB
from qemu.build import ROOT, built
from qemu.sample import TEXT_OFFSET

TABLE = ROOT / "tests/ceilings.txt"
CODE_SIZE, DATA_SIZE = 768 * KIB, 256 * KIB
# What --update leaves spare. A stream does not depend on the compiler; the stub does.
MARGINS = {"stub": 0.08, "uncached": 0.15, **dict.fromkeys(DEBIAN_KERNELS, 0.002)}
CYCLES_MARGIN = 0.05


def _slice(flavour: str, folder: Path) -> Kernel:
    """Code from an eighth of the way into the Image, and data from three quarters."""
    image = debian.image(flavour)
    code, data = (len(image) * eighths // 8 & -KIB for eighths in (1, 6))
    (folder / flavour).write_bytes(image[code:code + CODE_SIZE] + image[data:data + DATA_SIZE])
    return Kernel(flavour, DEBIAN_KERNELS[flavour], folder / flavour, TEXT_OFFSET, 0)


def _stub_size(zimage: Path) -> int:
    facts = json.loads(subprocess.check_output([built("piggy"), "inspect", "--json", zimage]))
    return int(facts["layers"][1]["offset"])


def present(codec: str) -> Figures:
    """By column of the table."""
    sizes: Figures = {}
    costs: dict[str, Cost] = {}
    with tempfile.TemporaryDirectory() as scratch:
        zimage = Path(scratch, "zImage")
        for flavour in DEBIAN_KERNELS:
            kernel = _slice(flavour, Path(scratch))
            subprocess.run(kernel.pack_command(codec, zimage), check=True)
            sizes["stub"] = _stub_size(zimage)
            sizes[flavour] = zimage.stat().st_size - sizes["stub"]
            costs |= {cpu: boot_cost(kernel, cpu, zimage) for cpu in kernel.cpus}
    return {**sizes, "uncached": max(cost.before_mmu for cost in costs.values()),
            **{cpu: cost.cycles - cost.before_mmu for cpu, cost in costs.items()}}


def read_table() -> dict[str, Figures]:
    """By codec, which is the last column since options may follow it."""
    head, *rows = (line for line in TABLE.read_text().splitlines() if not line.startswith("#"))
    columns = head.split()[:-1]
    cells = [row.split(maxsplit=len(columns)) for row in rows]
    return {row[-1]: dict(zip(columns, map(int, row[:-1]))) for row in cells}


def _write_table(table: dict[str, Figures]) -> None:
    comments = [line for line in TABLE.read_text().splitlines() if line.startswith("#")]
    rows = [[*next(iter(table.values())), "codec"],
            *([*map(str, row.values()), codec] for codec, row in table.items())]
    lines = ["".join(f"{cell:>10} " for cell in row[:-1]) + f" {row[-1]}" for row in rows]
    TABLE.write_text("\n".join([*comments, *lines, ""]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="qemu.bench.ceilings", description=__doc__)
    parser.add_argument("codecs", nargs="+")
    parser.add_argument("--update", action="store_true", help="set these codecs' ceilings anew")
    args = parser.parse_args()
    table, codecs = read_table(), with_variants(args.codecs)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for codec, figures in zip(codecs, pool.map(present, codecs)):
            print(f"{codec:17}{'present':>11}{'ceiling':>12}")
            for column, value in figures.items():
                ceiling = table.get(codec, {}).get(column, 0)
                print(f"  {column:15}{value:11,}{ceiling:12,}" + "  OVER" * (value > ceiling))
            table[codec] = {column: math.ceil(value * (1 + MARGINS.get(column, CYCLES_MARGIN)))
                            for column, value in figures.items()}
    if args.update:
        _write_table(table)
        print(f"The ceilings in {TABLE.relative_to(ROOT)} now follow the present values.")


if __name__ == "__main__":
    main()
