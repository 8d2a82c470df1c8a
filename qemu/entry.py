"""States in which boot loaders leave the core. guest/loader.S sets them up."""
import struct
from dataclasses import dataclass

from qemu.boards import MIB

SCTLR_M, SCTLR_A, SCTLR_C, SCTLR_I, SCTLR_V = 1 << 0, 1 << 1, 1 << 2, 1 << 12, 1 << 13
SCTLR_TRE, SCTLR_AFE = 1 << 28, 1 << 29
TTBCR_N, TTBCR_PD0, TTBCR_EAE = 7, 1 << 4, 1 << 31


@dataclass(frozen=True)
class EntryState:
    """Bits to set. With SCTLR_M, memory is mapped one to one and RAM is cacheable."""
    sctlr: int = 0
    ttbcr: int = 0

    def page_table(self, ram: range, hyp: bool) -> bytes:
        if not self.sctlr & SCTLR_M:
            return b""
        if hyp or self.ttbcr & TTBCR_EAE:
            block, write_back, size, word = 0x441 if hyp else 0x401, 1 << 2, 1024 * MIB, "<Q"
        else:
            block, write_back, size, word = 0xC02, 3 << 2, MIB, "<I"
        return b"".join(
            struct.pack(word, start | block | write_back * (ram.start - size < start < ram.stop))
            for start in range(0, 1 << 32, size))


CLEAN = EntryState()
ALIGNMENT_CHECKED = EntryState(SCTLR_A)  # U-Boot on ARMv7
CACHES_ON = EntryState(SCTLR_M | SCTLR_C | SCTLR_I)  # U-Boot's `go`
CACHES_ON_LPAE = EntryState(CACHES_ON.sctlr, TTBCR_EAE)
AFTER_KEXEC = EntryState(SCTLR_TRE | SCTLR_AFE | SCTLR_V, TTBCR_N | TTBCR_PD0)
AFTER_LPAE_KEXEC = EntryState(AFTER_KEXEC.sctlr, TTBCR_EAE)
