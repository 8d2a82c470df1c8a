"""Bytes against cycles as an SVG picture, with a panel for each kernel."""
import math
from collections.abc import Iterator, Sequence
from html import escape

from qemu.bench.results import Results, Wrapper

PANEL_WIDTH, PANEL_HEIGHT, COLUMNS = 440, 340, 2
LEFT, RIGHT, TOP, BOTTOM = 56, 420, 40, 290
LINE_HEIGHT = 12
PIGGY, LINUX, GRID, INK = "#c2255c", "#5c6773", "#e4e7eb", "#22272e"


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = INK,
          more: str = "") -> str:
    return (f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}"{more}>'
            f"{escape(text)}</text>")


def _line(start: tuple[float, float], end: tuple[float, float], colour: str, more: str = "") -> str:
    return (f'<path d="M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}" '
            f'stroke="{colour}"{more}/>')


def _dot(x: float, y: float, colour: str) -> str:
    return (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="5" stroke="{colour}" stroke-width="2" '
            f'fill="{colour if colour == PIGGY else "white"}"/>')


class _Axes:
    """Cycles run to the right on a logarithmic scale, and bytes upwards from 0."""

    def __init__(self, wrappers: Sequence[Wrapper]) -> None:
        self.fewest = min(each.cost.cycles for each in wrappers) / 1.8
        self.most = max(each.cost.cycles for each in wrappers) * 1.8
        largest = max(each.size for each in wrappers) * 1.08
        self.size_step = 10 ** 6 * math.ceil(largest / 6e6)
        self.top_size = math.ceil(largest / self.size_step) * self.size_step

    def x(self, cycles: float) -> float:
        return LEFT + (RIGHT - LEFT) * math.log(cycles / self.fewest, self.most / self.fewest)

    def y(self, size: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * size / self.top_size

    def point(self, wrapper: Wrapper) -> tuple[float, float]:
        return self.x(wrapper.cost.cycles), self.y(wrapper.size)

    def grid(self) -> Iterator[str]:
        for size in range(0, self.top_size + 1, self.size_step):
            yield _line((LEFT, self.y(size)), (RIGHT, self.y(size)), GRID)
            yield _text(LEFT - 8, self.y(size) + 4, f"{size // 10 ** 6} MB", "end")
        for cycles in (digit * 10 ** power for power in range(5, 12) for digit in (1, 3)):
            if self.fewest <= cycles <= self.most:
                yield _line((self.x(cycles), TOP), (self.x(cycles), BOTTOM), GRID)
                yield _text(self.x(cycles), BOTTOM + 18, f"{cycles / 1e6:,g} M")
        yield _text((LEFT + RIGHT) / 2, BOTTOM + 38, "modelled cycles to kernel entry")


def _panel(results: Results) -> Iterator[str]:
    axes = _Axes([*results.piggy.values(), *results.linux.values()])
    yield _text(LEFT, TOP - 16, results.title, "start",
                more=' font-weight="bold" font-size="14"')
    yield from axes.grid()
    for codec, ours in results.piggy.items():
        if theirs := results.linux.get(codec):
            yield _line(axes.point(ours), axes.point(theirs), LINUX, ' stroke-dasharray="2 3"')
    for row, (name, wrappers, colour, label_drop) in enumerate(
            [("Linux's wrapper", results.linux, LINUX, -11), ("piggy", results.piggy, PIGGY, 20)]):
        yield _dot(LEFT + 16, BOTTOM - 36 + 20 * row, colour)
        yield _text(LEFT + 28, BOTTOM - 32 + 20 * row, name, "start", colour)
        for codec, wrapper in wrappers.items():
            x, y = axes.point(wrapper)
            yield _dot(x, y, colour)
            # A variant lies close to its codec, so its options go on the line below.
            *stem, label = codec.split(maxsplit=1)
            yield _text(x, y + label_drop + LINE_HEIGHT * len(stem), label, colour=colour)


def plot(all_results: Sequence[Results]) -> str:
    width = PANEL_WIDTH * min(len(all_results), COLUMNS)
    height = PANEL_HEIGHT * math.ceil(len(all_results) / COLUMNS)
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
             f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">',
             "<title>Size of the zImage against modelled cycles to kernel entry</title>",
             f'<rect width="{width}" height="{height}" fill="white"/>']
    for index, results in enumerate(all_results):
        row, column = divmod(index, COLUMNS)
        lines += [f'<g transform="translate({column * PANEL_WIDTH} {row * PANEL_HEIGHT})">',
                  *_panel(results), "</g>"]
    return "\n".join([*lines, "</svg>\n"])
