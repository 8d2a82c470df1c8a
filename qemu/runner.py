"""Plays the boot loader: lays files out in RAM, sets the registers, and runs the core."""
import mmap
import os
import re
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Literal

from qemu.boards import FLASH_SIZE, KIB, MIB, Board
from qemu.build import built
from qemu.debugger import CPSR, PC, Debugger
from qemu.entry import CLEAN, EntryState
from qemu.machine import FATAL_LINE, TIMED_OUT, TIMEOUT, Argument, Machine, MachineEnded

FILL = 0xA5  # real RAM does not start out zeroed
MACHINE_ID = 0x8E0
# The machine has this much more RAM than the guest is told of. Stray writes show there, and its
# end holds the code and the page table of an entry state.
SPARE_RAM = MIB
LOADER_SIZE, TABLE_SIZE = 16 * KIB, 16 * KIB
SYSTEM_REGISTERS = "(?:SCTLR|TTBCR|CPACR|VBAR)(?:_S|_EL2)?"

Outcome = Literal["reached", "halted", "exited", "timeout"]


@dataclass
class Setup:
    """All addresses are physical."""
    board: Board
    blobs: Mapping[int, bytes]  # what RAM and the read-only flash hold, by address
    pc: int
    r1: int = MACHINE_ID
    r2: int = 0
    ram_size: int = 16 * MIB
    state: EntryState = CLEAN
    stop_at: int | None = None  # reaching this address, after the first instruction, ends the run
    arguments: Sequence[Argument] = ()  # more for QEMU, such as -plugin
    timeout: float = TIMEOUT
    cpu_seconds: int | None = None

    @property
    def ram(self) -> range:
        return range(self.board.ram_base, self.board.ram_base + self.ram_size)


@dataclass
class Run:
    setup: Setup
    outcome: Outcome
    memory: mmap.mmap = field(repr=False)  # at the end; only if the board shares its RAM
    console: str = ""
    semihosting: str = ""
    errors: str = ""
    # At the end, if the outcome is "reached" or "halted":
    registers: tuple[int, ...] = ()
    cpsr: int = 0
    system: dict[str, int] = field(default_factory=dict)  # only if "reached"

    def read(self, address: int, size: int) -> bytes:
        offset = address - self.setup.board.ram_base
        assert self.setup.board.shares_ram and 0 <= offset <= len(self.memory) - size
        return self.memory[offset:offset + size]

    @property
    def complaint(self) -> str | None:
        """The line with which the stub gave up."""
        match = re.search(r"(?m)^piggy: .*", self.console + self.semihosting)
        return match[0] if match else None


def _with_entry_state(setup: Setup) -> tuple[dict[int, bytes], dict[int, int]]:
    """The contents of RAM and the registers to start with."""
    blobs, registers = dict(setup.blobs), {0: 0, 1: setup.r1, 2: setup.r2, PC: setup.pc}
    registers |= {index: 0x01010101 * FILL for index in range(3, PC)}
    if setup.state != CLEAN:
        table_at = setup.ram.stop + SPARE_RAM - TABLE_SIZE
        table = setup.state.page_table(range(setup.ram.start, table_at), setup.board.hyp)
        blobs |= {table_at: table, table_at - LOADER_SIZE: built("guest/loader.bin").read_bytes()}
        registers |= {4: setup.state.sctlr, 5: setup.state.ttbcr, 6: table_at if table else 0,
                      7: setup.pc, PC: table_at - LOADER_SIZE}
    return blobs, registers


def _fill_ram(file: int, setup: Setup, blobs: Mapping[int, bytes]) -> None:
    size = setup.ram_size + SPARE_RAM
    pattern = bytes([FILL]) * MIB
    for offset in range(0, size, MIB):
        os.pwrite(file, pattern, offset)
    end = 0
    for address, data in sorted(blobs.items()):
        offset = address - setup.board.ram_base
        if offset < end or offset + len(data) > size:
            raise ValueError(f"the blob at {address:#x} overlaps another, or is not in RAM")
        os.pwrite(file, data, offset)
        end = offset + len(data)


def _ram_arguments(file: int, setup: Setup, blobs: Mapping[int, bytes]) -> list[str]:
    if not setup.board.shares_ram:
        _fill_ram(file, setup, blobs)
        return ["-device", f"loader,file=/dev/fd/{file},addr={setup.ram.start},force-raw=on"]
    size = setup.board.fixed_ram or setup.ram_size + SPARE_RAM
    os.ftruncate(file, size)
    return ["-M", "memory-backend=ram", "-object",
            f"memory-backend-file,id=ram,size={size},share=on,mem-path=/dev/fd/{file}"]


def _flash_arguments(file: int, board: Board, blobs: dict[int, bytes]) -> list[str]:
    """Takes the blobs that lie in flash out of `blobs`."""
    flash = board.flash
    inside = [address for address in blobs if flash and 0 <= address - flash.address < FLASH_SIZE]
    if not flash or not inside:
        return []
    os.ftruncate(file, FLASH_SIZE)
    for address in inside:
        os.pwrite(file, blobs.pop(address), address - flash.address)
    return ["-drive", f"if=pflash,unit={flash.unit},format=raw,readonly=on,file=/dev/fd/{file}"]


def _patience(machine: Machine) -> float:
    """Seconds between looks for a halt, which is likely once the stub has complained."""
    return 0.003 if re.search(FATAL_LINE, machine.console + machine.semihosting) else 0.25


def _run_to_end(machine: Machine, debugger: Debugger, stop_at: int | None) -> Outcome:
    before: tuple[int, ...] = ()
    while True:
        debugger.resume()
        start = time.monotonic()
        while (left := start + _patience(machine) - time.monotonic()) > 0:
            if debugger.has_stopped(left):
                return "reached"
        debugger.interrupt()
        now = debugger.registers()
        if now[PC] == stop_at:
            return "reached"
        # Stepping would disturb what plugins count, so only a core that seems stuck is stepped.
        if now[:PC] == before[:PC] and debugger.is_halted(stop_at):
            return "halted"
        before = now


def run(setup: Setup) -> Run:
    """Runs until the core reaches stop_at, halts, or ends QEMU through semihosting."""
    blobs, registers = _with_entry_state(setup)
    with ExitStack() as stack:
        file = os.memfd_create("ram")
        stack.callback(os.close, file)
        flash = os.memfd_create("flash")
        stack.callback(os.close, flash)
        flash_arguments = _flash_arguments(flash, setup.board, blobs)
        ram_arguments = _ram_arguments(file, setup, blobs)
        result = Run(setup, "exited", mmap.mmap(file, 0))
        ours, theirs = socket.socketpair()
        stack.enter_context(ours)
        machine = stack.enter_context(Machine(
            setup.board, setup.ram_size + SPARE_RAM,
            ["-S", "-chardev", f"socket,id=gdb,fd={theirs.fileno()}", "-gdb", "chardev:gdb",
             *ram_arguments, *flash_arguments, *setup.arguments],
            setup.timeout, inherit=[file, flash, theirs.fileno()], cpu_seconds=setup.cpu_seconds))
        theirs.close()
        try:
            debugger = Debugger(machine, ours)
            _fill_ram(file, setup, blobs)  # only now: at reset, some boards write to RAM
            for index, value in registers.items():
                debugger.set_register(index, value)
            if setup.stop_at is not None:
                while setup.stop_at == setup.pc and debugger.register(PC) != setup.pc + 4:
                    debugger.step()
                debugger.set_breakpoint(setup.stop_at)
            result.outcome = _run_to_end(machine, debugger, setup.stop_at)
            result.registers, result.cpsr = debugger.registers(), debugger.register(CPSR)
            if result.outcome == "reached":
                result.system = debugger.system_registers(SYSTEM_REGISTERS)
        except MachineEnded:
            machine.wait()
            if machine.status not in (0, *TIMED_OUT):
                raise MachineEnded(f"QEMU failed: {machine.errors}") from None
            result.outcome = "timeout" if machine.status else "exited"
    result.console, result.semihosting = machine.console, machine.semihosting
    result.errors = machine.errors
    return result
