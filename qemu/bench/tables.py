"""The results as Markdown, which is laid out to be read as plain text too."""
from collections.abc import Iterator, Sequence

from qemu.bench.measure import LOW_LOAD, Cost, host_name
from qemu.bench.results import MOVED, TOOLS, Packing, Results, Wrapper, rivals
from qemu.boards import MIB

MEDIA = {"SPI NOR": 3, "eMMC": 50}  # MB/s
UNCOMPRESSED = "none"


def _table(head: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    widths = [max(map(len, column)) for column in zip(head, *rows)]
    rule = ["-" * (width - 1) + "-:"[i >= text_columns] for i, width in enumerate(widths)]
    return "\n".join("| " + " | ".join(
        cell.rjust(width) if i >= text_columns else cell.ljust(width)
        for i, (cell, width) in enumerate(zip(row, widths))) + " |" for row in (head, rule, *rows))


def _millions(count: int) -> str:
    return f"{count / 1e6:,.1f} M"


def _ratios(results: Results, codec: str) -> tuple[str, str]:
    """Of bytes and of cycles."""
    size_rival, cycles_rival = ("" if rival == codec else f" of {rival}" for rival in rivals(codec))
    return (f"{results.size_ratio(codec):.3f}{size_rival}",
            f"{results.cycles_ratio(codec):.2f}{cycles_rival}")


def _boot_row(name: str, size: int, cost: Cost, ratios: tuple[str, str] = ("", "")) -> list[str]:
    return [name, f"{size:,}", ratios[0], _millions(cost.instructions), _millions(cost.before_mmu),
            _millions(cost.cycles), ratios[1]]


def _boot_rows(results: Results) -> Iterator[list[str]]:
    yield _boot_row("Plain copy", results.image_size, results.copy)
    for codec, ours in results.piggy.items():
        if theirs := results.linux.get(codec):
            yield _boot_row(f"Linux {codec}", theirs.size, theirs.cost)
        yield _boot_row(f"piggy {codec}", ours.size, ours.cost, _ratios(results, codec))
    if MOVED in results.piggy:
        ours, theirs = results.piggy[MOVED], results.linux[MOVED]
        assert ours.moved and theirs.moved
        yield _boot_row(f"Linux {MOVED} at +{LOW_LOAD:#x}", theirs.size, theirs.moved)
        yield _boot_row(f"piggy {MOVED} at +{LOW_LOAD:#x}", ours.size, ours.moved,
                        ("", f"{ours.moved.cycles / theirs.moved.cycles:.2f}"))
    if results.in_flash:
        ours, cost = results.piggy[MOVED], results.in_flash
        copied = ours.cost.cycles + ours.size // 4 * results.core.flash_word_cycles
        yield [f"piggy {MOVED} copied first", "", "", "", "", _millions(copied), ""]
        yield [f"piggy {MOVED} in flash", "", "",
               *map(_millions, (cost.instructions, cost.before_mmu, cost.cycles)),
               f"{cost.cycles / copied:.2f} of copied"]


def _bare_image(results: Results) -> Wrapper:
    return Wrapper(results.image_size, Cost(0, 0, 0), None)


def _time_table(results: Results) -> str:
    def time(wrapper: Wrapper | None, speed: int) -> str:
        if not wrapper:
            return ""
        microseconds = wrapper.size / speed + wrapper.cost.cycles / results.core.megahertz
        return f"{microseconds / 1e6:.2f} s"

    bare = {UNCOMPRESSED: _bare_image(results)}
    makers = {"Linux": {**bare, **results.linux}, "piggy": {**bare, **results.piggy}}
    return _table(["Codec", *(f"{medium}, {maker}" for medium in MEDIA for maker in makers)],
                  [[codec, *(time(wrappers.get(codec), speed) for speed in MEDIA.values()
                             for wrappers in makers.values())] for codec in makers["piggy"]])


def boot_report(results: Results) -> str:
    media = " and ".join(f"{medium} at {speed} MB/s" for medium, speed in MEDIA.items())
    return "\n\n".join([
        f"### {results.title}",
        "Size and modelled cycles, with piggy's ratio to Linux's wrapper:",
        _table(["Wrapper", "Bytes", "Ratio", "Instructions", "Uncached", "Cycles", "Ratio"],
               list(_boot_rows(results))),
        f"Time to kernel entry at {results.core.megahertz} MHz, from {media}:",
        _time_table(results)]) + "\n"


def pack_report(packings: Sequence[Packing]) -> str:
    rows = []
    for packing in packings:
        for codec, ours in packing.piggy.items():
            rival = rivals(codec)[0]
            both = ours, packing.tools[rival]
            rows.append([packing.kernel.name, codec, f"`{TOOLS[rival]}`",
                         *(f"{usage.cpu_milliseconds / 1000:.1f} s" for usage in both),
                         *(f"{usage.peak_bytes / MIB:.0f} MiB" for usage in both)])
    return f"### Packing, on {host_name()}\n\n" + _table(
        ["Kernel", "Codec", "Tool", "piggy's CPU time", "Tool's", "piggy's memory", "Tool's"], rows,
        text_columns=3) + "\n"


def _soonest(results: Results) -> Iterator[str]:
    """The codecs that enter the kernel first, as storage gets faster."""
    wrappers = {UNCOMPRESSED: _bare_image(results), **results.piggy}
    best = min(wrappers, key=lambda codec: wrappers[codec].size)
    while True:
        # A codec with fewer cycles takes over when its further bytes load in the time it saves.
        speeds = {codec: (each.size - wrappers[best].size) * results.core.megahertz / saved
                  for codec, each in wrappers.items()
                  if (saved := wrappers[best].cost.cycles - each.cost.cycles) > 0}
        if not speeds:
            return
        successor = min(speeds, key=speeds.__getitem__)
        yield f"{best} up to {float(f'{speeds[successor]:.2g}'):g}"
        best = successor


def choice_table(all_results: Sequence[Results]) -> str:
    return _table(["Kernel and core", "Soonest start, by the storage's MB/s"],
                  [[results.title, ", ".join(_soonest(results))] for results in all_results],
                  text_columns=2) + "\n"


def summary(all_results: Sequence[Results]) -> str:
    """A kernel's sizes are the same on each of its cores."""
    by_kernel = list({results.kernel: results for results in all_results}.values())
    return _table(
        ["Codec", *(f"Size, {results.kernel.name}" for results in by_kernel),
         *(f"Cycles, {results.core.title}" for results in all_results)],
        [[codec, *(f"{results.piggy[codec].size / 1e6:.2f} MB, {_ratios(results, codec)[0]}"
                   for results in by_kernel),
          *(_ratios(results, codec)[1] for results in all_results)]
         for codec in reversed(list(all_results[0].piggy))]) + "\n"
