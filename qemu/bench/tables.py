"""The results as Markdown, which is laid out to be read as plain text too."""
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from qemu.bench.results import TOOLS, Results, rivals
from qemu.boards import MIB

MEDIA = {"SPI NOR": 3, "eMMC": 50}  # MB/s


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows)]
    rule = ["-" * (width - 1) + "-:"[i >= text_columns] for i, width in enumerate(widths)]
    return "\n".join("| " + " | ".join(
        cell.rjust(width) if i >= text_columns else cell.ljust(width)
        for i, (cell, width) in enumerate(zip(row, widths))) + " |" for row in (head, rule, *rows))


def _millions(count: int) -> str:
    return f"{count / 1e6:,.1f} M"


def _ratio(ours: int, theirs: int, codec: str, rival: str, digits: int) -> str:
    return f"{ours / theirs:.{digits}f}" + ("" if rival == codec else f" of {rival}")


def _boot_rows(results: Results) -> Iterator[list[str]]:
    for codec, ours in results.piggy.items():
        smaller, faster = rivals(codec)
        if theirs := results.linux.get(codec):
            yield [f"Linux {codec}", f"{theirs.size:,}", "", _millions(theirs.clear.instructions),
                   _millions(theirs.clear.cycles), "", _millions(theirs.low.cycles), ""]
        yield [f"piggy {codec}", f"{ours.size:,}",
               _ratio(ours.size, results.linux[smaller].size, codec, smaller, 3),
               _millions(ours.clear.instructions), _millions(ours.clear.cycles),
               _ratio(ours.clear.cycles, results.linux[faster].clear.cycles, codec, faster, 2),
               _millions(ours.low.cycles),
               _ratio(ours.low.cycles, results.linux[faster].low.cycles, codec, faster, 2)]


def _boot_table(results: Results) -> str:
    copy = ["Plain copy", f"{results.image_size:,}", "", _millions(results.copy.instructions),
            _millions(results.copy.cycles), "", "", ""]
    return _table(["Wrapper", "Bytes", "Ratio", "Instructions", "Cycles", "Ratio", "At +0x8000",
                   "Ratio"], [copy, *_boot_rows(results)])


def _time_table(results: Results) -> str:
    def seconds(size: int, cycles: int, speed: int) -> float:
        return (size / speed + cycles / results.kernel.core.megahertz) / 1e6

    rows = [["None"], *([codec] for codec in results.piggy)]
    for speed in MEDIA.values():
        rows[0] += [f"{seconds(results.image_size, 0, speed):.2f} s"] * 2
        for wrappers in results.linux, results.piggy:
            for row in rows[1:]:
                each = wrappers.get(row[0])
                row.append(f"{seconds(each.size, each.clear.cycles, speed):.2f} s" if each else "")
    return _table(["Codec", *(f"{medium}, {maker}" for medium in MEDIA
                              for maker in ("Linux", "piggy"))], rows)


def _pack_table(results: Results) -> str:
    rows = []
    for codec, ours in results.packing.items():
        rival = rivals(codec)[0]
        theirs = results.tools[rival]
        rows.append([codec, f"`{TOOLS[rival]}`", f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s",
                     f"{ours.peak_bytes / MIB:.0f} MiB", f"{theirs.peak_bytes / MIB:.0f} MiB"])
    return _table(["Codec", "Tool", "piggy's time", "Tool's time", "piggy's memory",
                   "Tool's memory"], rows, text_columns=2)


def _host() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{len(os.sched_getaffinity(0))} cores of {(models or [os.uname().machine])[0]}"


def report(results: Results) -> str:
    kernel = results.kernel
    media = " and ".join(f"{medium} at {speed} MB/s" for medium, speed in MEDIA.items())
    return "\n\n".join([
        f"### {kernel.name} on {kernel.core.title}",
        "Size and modelled cycles, with piggy's ratio to Linux's wrapper:", _boot_table(results),
        f"Time to kernel entry at {kernel.core.megahertz} MHz, from {media}:",
        _time_table(results),
        f"Packing, on {_host()}:", _pack_table(results)]) + "\n"
