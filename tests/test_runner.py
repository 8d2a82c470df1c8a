"""The runner itself: a test that passes because the runner saw nothing would prove nothing."""
import struct

import pytest

from qemu import entry
from qemu.boards import BOARDS, CORES
from qemu.runner import FILL, Setup, run

NOP, SPIN, WFI, COUNT, BACK = 0xE1A00000, 0xEAFFFFFE, 0xE320F003, 0xE2833001, 0xEAFFFFFD


def run_code(board, words, stop_after=None, **options):
    start = board.ram_base + 0x10000
    return run(Setup(board, {start: struct.pack(f"<{len(words)}I", *words)}, start,
                     stop_at=stop_after and start + 4 * stop_after, **options))


@pytest.mark.parametrize("code", [[SPIN], [WFI, BACK]], ids=["spinning", "asleep"])
def test_halt_is_noticed(code):
    assert run_code(BOARDS["vexpress-a9"], code).outcome == "halted"


def test_busy_core_is_not_taken_for_halted():
    assert run_code(BOARDS["vexpress-a9"], [COUNT, BACK], cpu_seconds=1).outcome == "timeout"


def test_every_run_has_a_time_limit():
    assert run_code(BOARDS["vexpress-a9"], [COUNT, BACK], timeout=0.3).outcome == "timeout"


@pytest.mark.parametrize("core, state, register", [
    ("arm926", entry.CACHES_ON, "SCTLR"),
    ("cortex-a9", entry.CACHES_ON, "SCTLR_S"),
    ("cortex-a9", entry.AFTER_KEXEC, "SCTLR_S"),
    ("cortex-a15", entry.CACHES_ON_LPAE, "SCTLR"),
    ("cortex-a15-hyp", entry.CACHES_ON, "SCTLR_EL2"),
])
def test_entry_state_reaches_the_guest(core, state, register):
    board = CORES[core]
    result = run_code(board, [NOP, SPIN], stop_after=1, state=state, r1=7, r2=9)
    assert result.outcome == "reached"
    assert result.registers[:3] == (0, 7, 9)
    assert result.system[register] & state.sctlr == state.sctlr
    assert result.read(board.ram_base, 4) == bytes([FILL]) * 4
