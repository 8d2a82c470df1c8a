"""One file boots on every core, from every state that loaders leave."""
from dataclasses import replace

import pytest
from booting import boot

from qemu import entry, sample
from qemu.boards import BOARDS, CORES
from qemu.layout import Layout
from qemu.runner import run

# The payload, the tree and the initrd all have to move.
CROWDED = Layout(load=sample.TEXT_OFFSET, handoff_at=0x4000, initrd_at=0x40001)
WITH_LPAE = ["cortex-a7", "cortex-a15", "max"]
ARMV7 = ["cortex-a8", "cortex-a9", *WITH_LPAE]
STATES = [*((core, "ALIGNMENT_CHECKED") for core in CORES),
          *((core, "CACHES_ON") for core in CORES),
          *((core, "CACHES_ON_LPAE") for core in WITH_LPAE),
          *((core, "AFTER_KEXEC") for core in ARMV7),
          *((core, "AFTER_LPAE_KEXEC") for core in WITH_LPAE)]
UNKNOWN_CORE = replace(BOARDS["versatilepb"], cpu="arm926,midr=0x7a051230")


@pytest.mark.parametrize("core", CORES)
def test_every_core(zimage, codec, core):
    boot(zimage(codec=codec), replace(CROWDED, board=CORES[core])).assert_arrived()


@pytest.mark.parametrize("core, state", STATES)
def test_state_left_by_the_loader(zimage, core, state):
    layout = replace(CROWDED, board=CORES[core], state=getattr(entry, state))
    boot(zimage(), layout).assert_arrived()


@pytest.mark.parametrize("core", ["sa1110", "arm926", "arm1136", "cortex-a9", "cortex-a15-hyp"])
def test_alignment_check_is_no_trap_for_any_decoder(zimage, codec, core):
    layout = replace(CROWDED, board=CORES[core], load=0x8004, state=entry.ALIGNMENT_CHECKED)
    boot(zimage(codec=codec), layout).assert_arrived()


@pytest.mark.parametrize("core", [core for core in CORES if not CORES[core].hyp])
def test_control_registers_are_handed_back(zimage, core):
    layout = Layout(CORES[core], state=entry.ALIGNMENT_CHECKED)
    setup = layout.setup(zimage().read_bytes())
    before = run(replace(setup, stop_at=setup.pc + 4))
    after = run(replace(setup, stop_at=layout.address(sample.TEXT_OFFSET)))
    assert before.outcome == after.outcome == "reached"
    assert before.system and after.system == before.system


@pytest.mark.parametrize("flavour", ["thumb2", "be8"])
def test_kernel_of_another_instruction_set_or_byte_order(zimage, codec, flavour):
    boot(zimage(codec=codec, flavour=flavour), CROWDED).assert_arrived(flavour=flavour)


def test_unknown_core_boots_uncached(zimage, codec, tmp_path):
    def sets_a_page_table(board):
        log = tmp_path / "instructions"
        boot(zimage(codec=codec), replace(CROWDED, board=board, state=entry.ALIGNMENT_CHECKED),
             arguments=["-d", "in_asm", "-D", log]).assert_arrived()
        return "c2, c0, #0" in log.read_text()

    assert sets_a_page_table(CORES["arm926"])
    assert not sets_a_page_table(UNKNOWN_CORE)
