"""One QEMU process, and what it prints."""
import functools
import os
import re
import select
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from qemu.boards import MIB, Board

Argument = str | Path
TIMEOUT = float(os.environ.get("QEMU_TIMEOUT", 600))  # seconds
TIMED_OUT = (124, -signal.SIGXCPU)  # the statuses of timeout(1) for the two limits
# Lines after which no boot goes on.
FATAL_LINE = r"(?m)^(piggy: |.*Kernel panic).*\n"


@functools.cache
def major_version() -> int:
    """Of the QEMU that is installed."""
    banner = subprocess.check_output(["qemu-system-arm", "--version"], text=True)
    return int(banner.split("version ")[1].split(".")[0])


class MachineEnded(Exception):
    """QEMU is gone, or the guest has given up."""


class Machine:
    """A running QEMU, for a `with` block. It has no network and ends after `timeout` seconds.

    A test that expects a hang sets `cpu_seconds`, which a busy host does not use up.
    """

    def __init__(self, board: Board, ram_size: int, arguments: Sequence[Argument],
                 timeout: float = TIMEOUT, inherit: Sequence[int] = (),
                 cpu_seconds: int | None = None) -> None:
        self._semihosting, guest_end = os.pipe()
        limits = ["timeout", "--foreground", "--kill-after=30", str(timeout)]
        if cpu_seconds:
            limits += ["prlimit", "--core=0", f"--cpu={cpu_seconds}:"]
        cpu = board.cpu
        if cpu and "neon=off" in cpu and major_version() >= 9:
            cpu += ",vfp-d32=off"  # it insists that the two go together
        self._process = subprocess.Popen(
            [*limits, "qemu-system-arm",
             "-M", board.machine, *(["-cpu", cpu] if cpu else []),
             "-m", f"{(board.fixed_ram or ram_size) // MIB}M",
             "-nic", "none", "-display", "none", "-monitor", "none", "-no-reboot",
             "-audiodev", "none,id=quiet", "-global", "pl041.audiodev=quiet",
             *["-serial", "null"] * board.uart.port, "-serial", "stdio",
             "-chardev", f"file,id=semihosting,path=/dev/fd/{guest_end}",
             "-semihosting-config", "enable=on,target=native,chardev=semihosting", *arguments],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0,
            pass_fds=[guest_end, *inherit])
        os.close(guest_end)
        assert self._process.stdin and self._process.stdout and self._process.stderr
        self._keyboard = self._process.stdin
        self._console = self._process.stdout.fileno()
        self._errors = self._process.stderr.fileno()
        self._output = {fd: bytearray() for fd in (self._console, self._semihosting, self._errors)}
        self._open = set(self._output)
        self._expected_up_to = 0

    def __enter__(self) -> "Machine":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.terminate()  # QEMU ends in good order, so that plugins report
        with self._process:
            while self._open:
                self.collect()
        os.close(self._semihosting)

    def _text(self, channel: int) -> str:
        return self._output[channel].decode(errors="replace").replace("\r", "")

    @property
    def console(self) -> str:
        return self._text(self._console)

    @property
    def semihosting(self) -> str:
        return self._text(self._semihosting)

    @property
    def errors(self) -> str:
        """What QEMU itself, or a plugin, has printed."""
        return self._text(self._errors)

    @property
    def status(self) -> int:
        """Waits for QEMU to end."""
        return self._process.wait()

    def collect(self, seconds: float | None = None, also: Sequence[int] = ()) -> bool:
        """Waits for some output. Returns whether one of the files in `also` can be read."""
        ready = set(select.select([*self._open, *also], [], [], seconds)[0])
        for channel in ready & self._open:
            data = os.read(channel, 1 << 16)
            self._output[channel] += data
            if not data:
                self._open.remove(channel)
        return not ready.isdisjoint(also)

    def expect(self, pattern: str) -> re.Match[str]:
        """Waits for the console to show `pattern`, past the last match."""
        while True:
            text = self.console[self._expected_up_to:]
            if match := re.search(pattern, text):
                self._expected_up_to += match.end()
                return match
            if not self._open or re.search(FATAL_LINE, text):
                raise MachineEnded(f"no {pattern!r} on the console:\n{self.console[-4000:]}\n"
                                   f"{self.errors}")
            self.collect()
            if self._open:  # output comes a byte at a time: let some gather
                select.select([], [], [], 0.02)

    def type(self, text: str) -> None:
        self._keyboard.write(text.encode())

    def wait(self, until: str | None = None) -> None:
        """Lets the guest run until it ends QEMU, or the console shows the pattern."""
        while self._open and not (until and re.search(until, self.console)):
            self.collect()
