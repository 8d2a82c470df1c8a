"""As much of GDB's remote protocol as it takes to start, stop and examine the first core."""
import re
import socket
import struct

from qemu.machine import Machine, MachineEnded

PC, CPSR = 15, 25
# WFI, and the CP15 operation that older cores have in its place (from any register).
WAITS_FOR_INTERRUPT = re.compile("03f020e3|90.f07ee")


class Debugger:
    def __init__(self, machine: Machine, channel: socket.socket) -> None:
        self._machine, self._channel = machine, channel
        self._received = b""
        self._read_xml("target.xml")  # QEMU gives access to single registers only after this

    def _send(self, packet: str) -> None:
        self._write(f"+${packet}#{sum(packet.encode()) % 256:02x}".encode())

    def _write(self, data: bytes) -> None:
        try:
            self._channel.sendall(data)
        except ConnectionError as error:
            raise MachineEnded from error

    def _receive(self, seconds: float | None = None) -> str | None:
        """The next packet. With `seconds`, gives up then, or when the guest has printed."""
        while not (match := re.search(rb"\$([^#]*)#..", self._received)):
            if self._machine.collect(seconds, also=[self._channel.fileno()]):
                try:
                    data = self._channel.recv(1 << 16)
                except ConnectionError:
                    data = b""
                if not data:
                    raise MachineEnded
                self._received += data
            elif seconds is not None:
                return None
        self._received = self._received[match.end():]
        if re.fullmatch(b"[WX]..", match[1]):
            raise MachineEnded
        return match[1].decode()

    def _ask(self, packet: str) -> str:
        self._send(packet)
        return self._receive() or ""

    def _read_xml(self, name: str) -> str:
        text, reply = "", "m"
        while reply.startswith("m"):
            reply = self._ask(f"qXfer:features:read:{name}:{len(text):x},800")
            text += reply[1:]
        return text

    def register(self, index: int) -> int:
        return int.from_bytes(bytes.fromhex(self._ask(f"p{index:x}")), "little")

    def set_register(self, index: int, value: int) -> None:
        self._ask(f"P{index:x}={struct.pack('<I', value).hex()}")

    def registers(self) -> tuple[int, ...]:
        """r0 to r15."""
        return struct.unpack_from("<16I", bytes.fromhex(self._ask("g")))

    def system_registers(self, names: str) -> dict[str, int]:
        """Those whose name in QEMU matches the pattern. Secure banks end in _S."""
        found = re.findall(rf'name="({names})"[^>]*regnum="(\d+)"',
                           self._read_xml("system-registers.xml"))
        return {name: self.register(int(number)) for name, number in found}

    def set_breakpoint(self, address: int) -> None:
        self._ask(f"Z1,{address:x},4")

    def step(self) -> None:
        self._ask("vCont;s:1")

    def resume(self) -> None:
        self._send("vCont;c:1")

    def has_stopped(self, seconds: float) -> bool:
        return self._receive(seconds) is not None

    def interrupt(self) -> None:
        self._write(b"\x03")
        self._receive()

    def is_halted(self, stop_at: int | None) -> bool:
        """Whether the stopped core sleeps, or is in a short loop that changes no register."""
        start = now = self.registers()
        for _ in range(8):
            words = re.findall(".{8}", self._ask(f"m{max(now[PC] - 4, 0):x},8"))
            if any(map(WAITS_FOR_INTERRUPT.fullmatch, words)):
                return True
            self.step()
            now = self.registers()
            if now[PC] == stop_at:  # another step would pass over the breakpoint
                return False
            if now == start:
                return True
        return False
