"""The benchmark's cycle models, on programs whose cost can be worked out."""
import csv
import struct
from dataclasses import replace

import pytest

from qemu.bench import measure
from qemu.bench.kernels import Kernel
from qemu.boards import CORES, MIB
from qemu.entry import CACHES_ON
from qemu.runner import Setup, run

ROUNDS = 10000
ADD_R3, ADD_R4, MULTIPLY_R3 = 0xE2833001, 0xE2844001, 0xE0030394  # add #1; mul r3, r4, r3
CHASE_R1 = 0xE5911000  # ldr r1, [r1]
COUNT_DOWN, BNE = 0xE2522001, 0x1A000000  # subs r2, r2, #1
NEXT_LINE = 0xE4913040  # ldr r3, [r1], #64
PRELOAD = 0xF5D1F100  # pld [r1, #256]


def loop_cost(cpu, body, *options):
    """All figures for ROUNDS rounds. r1 starts at a word that points at itself."""
    board = CORES[cpu]
    words = [*body, COUNT_DOWN, BNE | -(len(body) + 3) & 0xFFFFFF]
    data = board.ram_base + MIB
    blobs = {board.ram_base: struct.pack(f"<{len(words)}I", *words), data: struct.pack("<I", data)}
    result = run(Setup(board, blobs, board.ram_base, data, ROUNDS, state=CACHES_ON,
                       stop_at=board.ram_base + 4 * len(words),
                       arguments=measure.meter_arguments(cpu, *options)))
    assert result.outcome == "reached"
    return measure.meter_figures(result.errors)


@pytest.mark.parametrize("cpu, body, cycles", [
    ("arm926", [ADD_R3, ADD_R4], 2), ("cortex-a7", [ADD_R3, ADD_R4], 1),
    ("arm926", [CHASE_R1], 2), ("cortex-a7", [CHASE_R1], 3), ("cortex-a9", [CHASE_R1], 4),
    ("cortex-a7", [MULTIPLY_R3], 3), ("cortex-a9", [MULTIPLY_R3], 4)])
def test_pairing_and_latencies(cpu, body, cycles):
    short, long = (loop_cost(cpu, body * count) for count in (8, 16))
    assert long["instructions"] - short["instructions"] == 8 * len(body) * ROUNDS
    assert (long["cycles"] - short["cycles"]) / (8 * ROUNDS) == pytest.approx(cycles, abs=0.02)


def test_preloading_hides_misses_only_where_the_core_has_it():
    def gain(cpu):
        use = 0xE0844003  # add r4, r4, r3
        return loop_cost(cpu, [NEXT_LINE, use])["cycles"] / \
            loop_cost(cpu, [PRELOAD, NEXT_LINE, use])["cycles"]
    assert gain("cortex-a9") > 1.5 and gain("arm926") <= 1


def test_each_word_of_a_line_from_flash_takes_its_time():
    data = CORES["arm926"].ram_base + MIB
    fast, slow = (loop_cost("arm926", [NEXT_LINE], f"flash={data}:{MIB}:{cycles}")["cycles"]
                  for cycles in (40, 50))
    assert (slow - fast) / ROUNDS == pytest.approx(8 * 10, abs=0.1)


def test_profile_adds_up(tmp_path):
    totals = loop_cost("cortex-a7", [NEXT_LINE], f"profile={tmp_path}/profile")
    rows = list(csv.DictReader((tmp_path / "profile").read_text().splitlines(), delimiter="\t"))
    causes = totals.keys() & rows[0].keys()
    assert sum(int(row[cause]) for row in rows for cause in causes) == totals["cycles"]
    assert sum(int(row["runs"]) for row in rows) == totals["instructions"]


def test_boot_of_the_wrong_bytes_gives_no_figure(packed, tmp_path):
    """Nor does the figure of the right ones come out of the cache."""
    for size in 4096, 8192:
        (tmp_path / str(size)).write_bytes(bytes(size))
    zeros, cache = Kernel("zeros", ("cortex-a9",), tmp_path / "4096", 0x8000, 0), tmp_path / "cache"
    zimage = packed(zeros.image, "gzip", "--text-offset", zeros.text_offset, "--bss-size", 0)
    assert measure.boot_cost(zeros, "cortex-a9", zimage, cache=cache).cycles > 4096 // 8
    with pytest.raises(measure.BootFailed, match="damaged"):
        measure.boot_cost(replace(zeros, image=tmp_path / "8192"), "cortex-a9", zimage, cache=cache)
