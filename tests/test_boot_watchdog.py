"""Register writes of each width, and emulated watchdogs that count instructions (-icount)."""
import random
import struct
from dataclasses import replace

import pytest
from booting import boot
from checking import check, first_stack, plan_of

from qemu import debian, sample
from qemu.boards import BOARDS, CORES, KIB, MIB
from qemu.layout import Layout

pytest_plugins = ["commands"]

# What docs/watchdog.md promises.
MOST_INSTRUCTIONS = 2_000_000
# Aspeed's watchdog counts microseconds, and with shift=0 an instruction takes a nanosecond.
RELOAD, RESTART, CONTROL = 0x1E785004, 0x1E785008, 0x1E78500C
ASPEED_START = [f"--write-reg={RELOAD}={MOST_INSTRUCTIONS // 1000}",
                f"--write-reg={RESTART}=0x4755", f"--write-reg={CONTROL}=0x13"]
ASPEED_FEED = [f"--watchdog-reg={RESTART}=0x4755"]
# i.MX's has 16-bit registers, and is set to 2.5 s: with shift=10, 2.4 million instructions.
IMX_START = ["--write-reg=0x020bc000:16=0x0434"]
IMX_FEED = ["--watchdog-reg=0x020bc002:16=0x5555", "--watchdog-reg=0x020bc002:16=0xaaaa"]
# 100 KiB of them.
MANY_NODES = "".join(f'node{i} {{ compatible = "maker,a-device"; reg = <{i} 4>; clocks = <1 2 3>; '
                     'status = "okay"; };' for i in range(1000))


def calls(is_thumb):
    """Calls of a few functions at every alignment, for which xz takes its branch filter."""
    chance, code = random.Random(1), bytearray()
    while len(code) < 96 * KIB:
        distance = chance.choice([0x100, 0x4000, 0x9000]) - len(code)
        if is_thumb:
            code += struct.pack("<2H", 0xF000 | distance >> 12 & 0x7FF,
                                0xF800 | distance >> 1 & 0x7FF) + b"\0\xbf" * chance.randrange(2)
        else:
            code += struct.pack("<I", 0xEB000000 | distance >> 2 & 0xFFFFFF)
    return code


@pytest.fixture(scope="session")
def long_image(once):
    """long_image(IS_THUMB) has real code, noise, and a long run of zeros."""
    def content(is_thumb):
        real = debian.image("armmp")[MIB:MIB + 256 * KIB]
        return (calls(is_thumb) + real + random.Random(2).randbytes(96 * KIB) + bytes(10 * MIB)
                + b"end")
    return lambda is_thumb: once(("long", is_thumb),
                                 lambda path: path.write_bytes(content(is_thumb)))


def run_watched(packed, source, codec, board, shift, options):
    """The file, the tree and an initrd of 9 MiB lie in the kernel's way."""
    data = packed(source, codec, "--text-offset", sample.TEXT_OFFSET, "--bss-size", 0, *options)
    layout = Layout(BOARDS[board], 24 * MIB, load=0x40000, handoff_at=0x100, initrd_at=2 * MIB + 4,
                    initrd=bytes(9 * MIB), more=MANY_NODES)
    return boot(data, layout, stop_at=layout.address(sample.TEXT_OFFSET),
                arguments=["-icount", f"shift={shift}"]).run


def assert_decoded(run, source):
    assert run.outcome == "reached", run.console
    assert run.read(run.setup.stop_at, source.stat().st_size) == source.read_bytes()


@pytest.mark.parametrize("board, is_thumb", [("palmetto-bmc", False), ("ast2600-evb", True)])
def test_watchdog_is_fed_in_time(packed, long_image, codec, board, is_thumb):
    source = long_image(is_thumb)
    assert_decoded(run_watched(packed, source, codec, board, 0, ASPEED_START + ASPEED_FEED), source)


@pytest.mark.parametrize("board, shift, options", [
    ("palmetto-bmc", 0, ASPEED_START), ("ast2600-evb", 0, ASPEED_START),
    ("mcimx6ul-evk", 10, IMX_START)], ids=["palmetto", "ast2600", "imx6ul"])
def test_watchdog_fires_if_it_is_not_fed(packed, long_image, board, shift, options):
    run = run_watched(packed, long_image(False), "lz4", board, shift, options)
    assert (run.outcome, run.console) == ("exited", "")  # a reset ends QEMU


def test_watchdog_with_16_bit_registers_is_fed_during_a_trace_too(packed, long_image):
    source = long_image(False)
    assert_decoded(run_watched(packed, source, "lz4", "mcimx6ul-evk", 10,
                               [*IMX_START, *IMX_FEED, "--trace"]), source)


@pytest.mark.parametrize("core", ["sa1110", "pxa270", "arm926", "arm1136", "cortex-a9",
                                  "cortex-a15-hyp"])
def test_watchdog_is_mapped_as_a_device(zimage, core):
    """The UART stands in for it, and so shows the feeds."""
    layout = Layout(CORES[core], 4 * MIB, load=0x8000, handoff_at=0x100, initrd_at=0x48000)
    feed = f"--watchdog-reg={layout.board.uart.address}:8={ord('w')}"
    result = check(zimage(feed, codec="lz4").read_bytes(), layout, prints=True)
    result.assert_faultless()
    result.boot.assert_initrd_arrived()
    assert result.boot.run.console.count("w") > len(sample.image()) // (8 * KIB)


@pytest.mark.parametrize("core", ["arm926", "arm1136"])
def test_watchdog_beside_the_high_vectors(zimage, core):
    """As on AT91. This board ignores writes there."""
    layout, register = Layout(CORES[core]), 0xFFFFFD40
    data = zimage(f"--watchdog-reg={register}=0xa5000001", codec="lz4").read_bytes()
    written = [*plan_of(data, layout).written, first_stack(layout), range(register, register + 4)]
    check(data, layout, written=written).assert_faultless()


def test_move_onto_itself_is_made_in_pieces_from_the_end(zimage):
    initrd = random.Random(3).randbytes(3 * MIB + 5)
    layout = Layout(ram_size=4 * MIB, load=0x8000, handoff_at=0x100, initrd_at=0x48000,
                    initrd=initrd)
    result = boot(zimage(f"--watchdog-reg={layout.board.uart.address}=0", codec="lz4"), layout)
    result.assert_entered()
    result.assert_initrd_arrived()
    assert 0 < result.report["initrd_start"] - layout.address(layout.initrd_at) < MIB


def test_watchdog_in_mapped_ram_is_refused(zimage):
    layout = Layout()
    result = boot(zimage(f"--watchdog-reg={layout.address(0x10)}=1", codec="lz4"), layout)
    result.assert_refused("watchdog register 60000010 lies in memory")


def test_writes_have_their_width_and_order(zimage):
    layout = replace(Layout(), others={12 * MIB: b"." * 12})
    at = layout.address(12 * MIB)
    result = boot(zimage(f"--write-reg={at}=0x64636261", f"--write-reg={at + 1}:8=0x58",
                         f"--write-reg={at + 6}:16=0x5a59", codec="lz4"), layout)
    assert result.run.read(at, 12) == b"aXcd..YZ...."


def test_repack_replaces_the_writes_of_one_occasion(cli):
    first = cli.pack(sample.image(), *IMX_START, *IMX_FEED, "--reset-reg=9:8=1",
                     "--text-offset=0x8000", "--bss-size=0")
    facts = cli.inspect(cli.pack(first, "--watchdog-reg=4=5"))
    assert facts["writes"] == [{"address": 0x020BC000, "value": 0x434, "bits": 16}]
    assert facts["watchdog_writes"] == [{"address": 4, "value": 5, "bits": 32}]
    assert facts["reset_writes"] == [{"address": 9, "value": 1, "bits": 8}]
    assert facts["on_failure"] == "reset"
    halting = cli.inspect(cli.pack(first, "--on-failure=halt"))
    assert not halting["reset_writes"] and "on_failure" not in halting
    for wrong in ("3:16=1", "4:8=256", "4:24=1", "4:=1", "0x020bc002=1"):
        cli.refusal(first, f"--watchdog-reg={wrong}", status=2)
    assert "does not go with" in cli.refusal(first, "--reset-reg=4=1", "--on-failure=halt")
