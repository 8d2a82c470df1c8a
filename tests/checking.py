"""Boots under the checker, which holds the stub to what `piggy plan` says of the same layout."""
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from booting import Boot, boot

from qemu import checker, sample
from qemu.boards import FLASH_SIZE
from qemu.build import built

DECODE_SLACK, UART_SIZE = 512, 0x400
SPAN = r"([0-9a-f]{8})-([0-9a-f]{8})"


def spans(pattern, text):
    return [range(int(start, 16), int(end, 16)) for start, end in re.findall(pattern, text)]


@dataclass
class Plan:
    text: str

    @property
    def written(self):
        return spans(rf"(?m)^  {SPAN}", self.text)

    @property
    def work_areas(self):
        return spans(rf"copy +stub .* -> {SPAN}", self.text)

    def sources(self, name=r"\w+"):
        return spans(rf"move +{name} +{SPAN}", self.text)


def plan_of(data, layout):
    """Empty where there is no plan."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "handoff").write_bytes(layout.handoff_bytes())
        done = subprocess.run(
            [built("piggy"), "plan", "-", "--load", hex(layout.address(layout.load)),
             "--dtb", f"{folder}/handoff", "--dtb-at", hex(layout.address(layout.handoff_at))],
            input=bytes(data), capture_output=True, check=False, timeout=600)
    assert done.returncode in (0, 1), done.stderr
    return Plan(done.stdout.decode())


def first_stack(layout):
    """With the pointer above it. Its offset is the same for every codec."""
    symbols, start = sample.symbols(built("stubs/gzip.elf")), layout.address(layout.load)
    return range(start + symbols["first_stack"], start + symbols["current_boot"] + 4)


@dataclass
class Checked:
    boot: Boot
    plan: Plan
    verdict: checker.Verdict

    def assert_faultless(self, cached_phases=None):
        assert not self.verdict.breaches, self.verdict.breaches
        assert self.verdict.has_entered_kernel
        assert self.verdict.cached_phases == (cached_phases or len(self.plan.work_areas))
        self.boot.assert_entered()


def check(data, layout, *, image=None, planned_as=None, judged_as=None, prints=False, **limits):
    """Keywords replace the limits. `planned_as` stands in for a file that the packer refuses.

    An `image` other than the sample kernel is stopped at its second instruction.
    """
    plan, setup = plan_of(planned_as or data, layout), layout.setup(bytes(data))
    uart = [range(layout.board.uart.address, layout.board.uart.address + UART_SIZE)] * prints
    handoff_at = layout.address(layout.handoff_at)
    image_at = layout.address(sample.TEXT_OFFSET)
    is_rom = "fetch" in plan.text  # then the plan includes the first stack
    flash = layout.addresses([range(layout.in_flash(), layout.in_flash(FLASH_SIZE))]) if is_rom \
        else []
    limits = replace(checker.Limits(
        image=range(image_at, image_at + len(image or sample.image())),
        ram=[*layout.physical_banks, *flash, *uart],
        used=[*plan.written, *plan.sources(), range(setup.pc, setup.pc + len(data) + DECODE_SLACK),
              range(handoff_at, handoff_at + len(layout.handoff_bytes()))],
        written=[*plan.written, *[first_stack(layout)] * (not is_rom), *uart]), **limits)
    if judged_as:
        setup.board = replace(setup.board, cpu=judged_as)
    result = boot(data, layout, arguments=checker.arguments(setup, limits), timeout=300,
                  stop_at=image_at + 4 if image else None)
    return Checked(result, plan, checker.Verdict(result.run.errors))
