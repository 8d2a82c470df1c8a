"""What --trace prints and leaves in /chosen."""
import re
import subprocess
from dataclasses import replace

import pytest
from booting import boot, damaged
from checking import check, plan_of

from qemu import sample
from qemu.boards import CORES, MIB
from qemu.layout import Layout

STEPS = ["plan", "enter", "move", "decode", "clean"]


def crowded(core):
    return Layout(CORES[core], 4 * MIB, load=0x8000, handoff_at=0x100, initrd_at=0x48000)


def note_in(tree):
    return subprocess.run(["fdtget", "-ts", "-", "/chosen", "piggy,trace"], input=tree,
                          check=True, stdout=subprocess.PIPE).stdout.decode().removesuffix("\n")


@pytest.mark.parametrize("core, identity, feature, unit", [
    ("arm926", "41069265, family arm926, svc", "v5 preload", None),
    ("arm1176", "410fb767, family v6, svc", "unaligned", "cycles"),
    ("cortex-a9", "410fc090, family v7, svc", "neon", "cycles"),
    ("cortex-a15-hyp", "41.fc0f., family v7, hyp", "neon", "us")])
def test_trace_tells_core_plan_and_times(zimage, piggy, core, identity, feature, unit):
    layout, path = crowded(core), zimage("--trace", codec="lz4")
    result = boot(path, layout, arguments=["-icount", "shift=0"])
    result.assert_entered()
    result.assert_initrd_arrived()
    text = result.run.console
    assert text.startswith(f"trace version: {piggy('--version').stdout.splitlines()[0]}\n")
    assert re.search(f"trace core: {identity}", text) and re.search(f"features:.* {feature}", text)
    moved = [range(int(start, 16), int(end, 16))
             for start, end in re.findall(r"trace move: \w+ (\w+)-(\w+)", text)]
    assert moved and moved == plan_of(path.read_bytes(), layout).sources()
    times = dict(re.findall(rf"trace time: (\w+) (\d+) {unit}\n", text))
    # Of QEMU's clocks, only the generic timer is sure to run.
    assert (list(times) == STEPS and all(map(int, times.values()))
            or unit != "us" and "no clock runs" in text)
    assert text.endswith("trace image: right in RAM with the caches off\n")
    assert note_in(result.tree) == text


def test_board_without_a_uart_finds_the_trace_in_its_tree(zimage):
    result = boot(zimage("--trace", codec="lz4"), Layout(stdout=False))
    result.assert_entered()
    assert result.run.console == "" and "trace image: right" in note_in(result.tree)


def test_trace_with_atags_keeps_to_the_rules(zimage):
    data = zimage("--trace", "--console=pl011:0x101f1000", codec="lz4").read_bytes()
    for atags in (False, True):
        result = check(data, replace(crowded("arm926"), atags=atags), prints=True)
        result.assert_faultless()
        assert "trace image: right" in result.boot.run.console


def test_plan_is_printed_before_a_failure(zimage):
    result = boot(damaged(zimage("--trace", codec="lz4")))
    result.assert_refused("payload damaged")
    assert "trace kernel: 60008000-" in result.run.console


def test_image_that_changes_after_decoding_is_noticed(zimage):
    """An unknown core runs unmapped, so there a watchdog's write can spoil the Image."""
    layout = Layout(replace(CORES["arm926"], cpu="arm926,midr=0x41069990"))
    spoil = f"--watchdog-reg={sample.TEXT_OFFSET}=0"
    boot(zimage("--trace", spoil, codec="lz4"), layout).assert_refused(
        "Image 00008000-.* is wrong in RAM")
