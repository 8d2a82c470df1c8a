"""The sample kernel by itself, and that it notices what the boot tests rely on it to notice."""
from dataclasses import replace

import pytest
from booting import boot

from qemu import entry, sample
from qemu.boards import CORES
from qemu.build import built
from qemu.layout import Layout

IN_PLACE = Layout(load=sample.TEXT_OFFSET)
INIT_POISON = bytes.fromhex("f0defde7")


@pytest.mark.parametrize("flavour, core", [("arm", "sa1110"), ("arm", "cortex-a15-hyp"),
                                           ("thumb2", "cortex-a9"), ("be8", "cortex-a9")])
def test_runs_without_a_wrapper(flavour, core):
    layout = replace(IN_PLACE, board=CORES[core])
    boot(sample.image(flavour), layout).assert_arrived(flavour=flavour)


def test_initcalls_run_in_the_order_of_their_levels():
    assert boot(sample.image(), IN_PLACE).report.values["initcall"] == [
        "cpu_init", "atags_init", "tree_init", "sample_late_init"]


def test_init_memory_is_poisoned_and_reported():
    result = boot(sample.image(), IN_PLACE)
    freed = result.report.range_of("freed_start", "freed_size")
    start = result.report["start"]
    assert start + sample.offset_of("tree_init") in freed
    assert start + sample.offset_of("start_kernel") not in freed
    assert result.run.read(freed.start, len(freed)) == INIT_POISON * (len(freed) // 4)


def test_exit_code_is_dropped_by_the_link():
    assert "sample_exit" in sample.symbols(built("arm/qemu/guest/sample/main.c.o"))
    assert "sample_exit" not in sample.symbols(sample.vmlinux())
    assert not boot(sample.image(), IN_PLACE).report.values["exitcall"]


@pytest.mark.parametrize("mistake", [
    {"handoff_at": 0x4000}, {"initrd_at": 0x40000}, {"state": entry.CACHES_ON},
], ids=["tree in the first page tables", "initrd in the bss", "caches on"])
def test_mistake_of_a_wrapper_would_be_noticed(mistake):
    with pytest.raises(AssertionError):
        boot(sample.image(), replace(IN_PLACE, **mistake)).assert_arrived()


def test_flipped_bit_would_be_noticed():
    image = bytearray(sample.image())
    image[len(image) // 2] ^= 1
    with pytest.raises(AssertionError, match="image_crc|crc32"):
        boot(image, IN_PLACE).assert_arrived()
