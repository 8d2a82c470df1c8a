"""Arguments for the checker plugin, and what it printed. See docs/checker.md."""
import re
from collections.abc import Sequence
from dataclasses import dataclass

from qemu.build import built
from qemu.machine import major_version
from qemu.runner import SPARE_RAM, Setup


@dataclass(frozen=True)
class Limits:
    """What the stub is held to, in physical addresses."""
    image: range
    ram: Sequence[range]  # may be read
    used: Sequence[range]  # may be mapped, with the rest of their sections
    written: Sequence[range]


def arguments(setup: Setup, limits: Limits) -> list[str]:
    """The board must name its core."""
    assert setup.board.cpu
    spans = {"memory": [range(setup.ram.start, setup.ram.stop + SPARE_RAM)],
             "image": [limits.image], "ram": limits.ram, "used": limits.used,
             "written": limits.written}
    options = [f"core={setup.board.cpu.split(',')[0]}", f"entry={setup.pc:x}"]
    options += [f"{name}={span.start:x}-{span.stop:x}" for name in spans for span in spans[name]]
    one_by_one = ["-accel", "tcg,one-insn-per-tb=on"] if major_version() >= 9 else ["-singlestep"]
    return [*one_by_one, "-plugin", ",".join([str(built("plugins/checker.so")), *options])]


class Verdict:
    def __init__(self, printed: str) -> None:
        end = re.search(r"(?m)^checker end (\w+) (\d+)$", printed)
        assert end, f"the checker did not run: {printed}"
        self.has_entered_kernel = end[1] == "entered"
        self.cached_phases = int(end[2])
        # The first breach of each rule, by rule.
        self.breaches = {rule: f"{text} (pc {pc})" for rule, pc, text
                         in re.findall(r"(?m)^checker breach (\w+) (\w+) (.*)", printed)}
        # From the lowest stack pointer to the first, for each time that a stack was set up.
        self.stacks = [range(int(lowest, 16), int(top, 16)) for top, lowest
                       in re.findall(r"(?m)^checker stack (\w+) (\w+)", printed)]
