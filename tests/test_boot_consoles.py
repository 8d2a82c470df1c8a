"""The stub finds the board's console and drives each kind of UART. A good boot is silent."""
from dataclasses import replace

import pytest
from booting import NESTED_UART, boot, damaged

from qemu import linux, sample
from qemu.bench.measure import meter_arguments, meter_figures
from qemu.boards import BOARDS, CORES, MIB, Uart
from qemu.build import built
from qemu.layout import Layout

BASE = Layout().board.ram_base
BANNER = "Uncompressing Linux... done, booting the kernel.\n"
UART_BOARDS = {"pl011": "vexpress-a9", "8250": "cubieboard", "imx": "mcimx6ul-evk",
               "samsung": "smdkc210", "zynq": "xilinx-zynq-a9"}
# A loader would have done this: QEMU's Cadence UART starts with its transmitter off.
SET_UP = {"zynq": ["--write-reg=0xe0000000=0x14"]}
MILLION_POLLS = 3_000_000  # instructions, at least


@pytest.mark.parametrize("kind", UART_BOARDS)
def test_console_from_stdout_path(zimage, kind):
    data = damaged(zimage(*SET_UP.get(kind, [])))
    boot(data, Layout(BOARDS[UART_BOARDS[kind]])).assert_refused("damaged")


@pytest.mark.parametrize("kind", UART_BOARDS)
def test_console_from_the_option(zimage, kind):
    board = BOARDS[UART_BOARDS[kind]]
    data = damaged(zimage("--console", f"{kind}:{board.uart.address:#x}", *SET_UP.get(kind, [])))
    boot(data, Layout(board, atags=True)).assert_refused("damaged")


def test_8250_with_registers_a_byte_apart(zimage, tmp_path):
    """QEMU has one only as a PCI card. The register writes give it an address and enable it."""
    configuration, io_window, port = 0x3F000000 + (5 << 15), 0x3EFF0000, 0x1000
    data = damaged(zimage(f"--write-reg={configuration + 0x10:#x}={port}",
                          f"--write-reg={configuration + 4:#x}=1"))
    layout = Layout(replace(BOARDS["virt"], uart=Uart(io_window + port, "ns16550a")))
    result = boot(data, layout, arguments=["-chardev", f"file,id=card,path={tmp_path}/console",
                                           "-device", "pci-serial,addr=5,chardev=card"])
    assert result.run.outcome == "halted"
    assert (tmp_path / "console").read_text().strip().startswith("piggy: payload damaged")


@pytest.mark.parametrize("kind, compatible, data, status, busy_bit, ready_bit", [
    ("8250-8", "ns16550a", 0, 5, 0, 1 << 5),
    ("stm32", "st,stm32h7-uart", 0x28, 0x1C, 0, 1 << 7),
    ("meson", "amlogic,meson8-uart", 0, 0x0C, 1 << 21, 0),
    ("atmel", "atmel,at91sam9260-usart", 0x1C, 0x14, 0, 1 << 1)])
def test_uart_played_by_ram(zimage, kind, compatible, data, status, busy_bit, ready_bit):
    """The stub writes the data register alone, and waits for just the one status bit."""
    def instructions(status_word, options=(), named=compatible):
        registers = bytearray(64)
        registers[status:status + 4] = status_word.to_bytes(4, "little")
        layout = Layout(replace(Layout().board, uart=Uart(BASE + 12 * MIB, named)),
                        others={12 * MIB: bytes(registers)})
        result = boot(zimage("--banner", *options, codec="lz4"), layout,
                      arguments=meter_arguments("cortex-a9"))
        result.assert_arrived()
        registers[data] = ord("\n")
        assert result.run.read(BASE + 12 * MIB, len(registers)) == registers
        return meter_figures(result.run.errors)["instructions"]

    busy = instructions(0xFFFFFFFF ^ ready_bit)
    assert busy > instructions(0xFFFFFFFF ^ busy_bit) + MILLION_POLLS
    assert busy > instructions(ready_bit, [f"--console={kind}:{BASE + 12 * MIB:#x}"], "unknown") \
        + MILLION_POLLS


@pytest.mark.parametrize("name", [name for name, board in BOARDS.items() if board.linux])
def test_console_from_the_boards_real_tree(zimage, name, tmp_path):
    (tmp_path / "zImage").write_bytes(damaged(zimage()))
    with linux.start(BOARDS[name], tmp_path / "zImage") as machine:
        machine.expect("piggy: payload damaged")


def test_semihosting_console_wins_over_the_tree(zimage):
    result = boot(damaged(zimage("--console", "semihosting")))
    result.assert_refused("damaged")
    assert result.run.console == ""


@pytest.mark.parametrize("chosen", [
    'stdout-path = "/soc/apb/plain/uart@101000"', 'stdout-path = "serial3"',
    'stdout-path = "serial3:115200n8"', 'linux,stdout-path = "/soc/apb/plain/uart@101000:9600"'])
def test_console_behind_aliases_and_ranges(zimage, chosen):
    layout = Layout(stdout=False, more=f"{NESTED_UART} chosen {{ {chosen}; }};")
    boot(damaged(zimage()), layout).assert_refused("damaged")


def test_console_of_an_appended_tree_serves_before_anything_is_checked(zimage):
    data = bytearray(zimage().read_bytes())
    data[sample.symbols(built("stubs/gzip.elf"))["jump_to_kernel"]] ^= 1
    boot(data + Layout().handoff_bytes(), Layout(atags=True)).assert_refused("stub damaged")


def test_uart_that_is_never_ready_does_not_stop_the_boot(zimage):
    """Zeros in RAM stand in for an 8250 whose clock is off."""
    layout = Layout(others={12 * MIB: bytes(32)})
    result = boot(zimage("--banner", "--console", f"8250:{BASE + 12 * MIB:#x}"), layout)
    result.assert_arrived()
    assert result.run.read(BASE + 12 * MIB, 1) == b"\n"


def test_failure_without_a_console_still_halts(zimage):
    result = boot(damaged(zimage()), Layout(stdout=False))
    assert (result.run.outcome, result.run.console, bool(result.report)) == ("halted", "", False)


def test_good_boot_touches_the_uart_only_for_the_banner(zimage):
    trace = ["-trace", "pl011_read", "-trace", "pl011_write"]
    quiet, loud = boot(zimage(), arguments=trace), boot(zimage("--banner"), arguments=trace)
    quiet.assert_arrived()
    loud.assert_entered()
    assert "pl011" not in quiet.run.errors and "pl011" in loud.run.errors
    assert loud.run.console == BANNER


@pytest.mark.parametrize("core", ["arm926", "cortex-a15-hyp"])
def test_banner_goes_on_after_the_tree_has_moved(zimage, core):
    result = boot(zimage("--banner"), Layout(CORES[core], handoff_at=0x9000))
    result.assert_entered()
    assert result.run.console == BANNER
