"""The emulated boards and cores."""
from dataclasses import dataclass, replace

KIB = 1 << 10
MIB = 1 << 20


@dataclass(frozen=True)
class Uart:
    address: int
    compatible: str = "arm,pl011"
    reg_shift: int = 0
    port: int = 0  # which of QEMU's serial ports it is


@dataclass(frozen=True)
class Linux:
    """How one of Debian's kernels runs on a board."""
    kernel: str
    dtb: str | None  # None where QEMU makes the tree
    tty: str


@dataclass(frozen=True)
class Board:
    machine: str
    ram_base: int
    uart: Uart
    linux: Linux | None = None
    cpu: str | None = None
    fixed_ram: int | None = None  # where QEMU insists on one size
    shares_ram: bool = True  # whether QEMU can keep its RAM in a file of ours
    hyp: bool = False  # whether it starts in HYP mode


_VIRT = Board("virt", 0x40000000, Uart(0x09000000), Linux("armmp", None, "ttyAMA0"))

BOARDS = {
    "vexpress-a9": Board("vexpress-a9", 0x60000000, Uart(0x10009000),
                         Linux("armmp", "vexpress-v2p-ca9", "ttyAMA0")),
    "vexpress-a15": Board("vexpress-a15", 0x80000000, Uart(0x1C090000),
                          Linux("armmp", "vexpress-v2p-ca15-tc1", "ttyAMA0")),
    "virt": _VIRT,
    "virt-hyp": replace(_VIRT, machine="virt,virtualization=on", hyp=True),
    "versatilepb": Board("versatilepb", 0, Uart(0x101F1000)),
    "cubieboard": Board("cubieboard", 0x40000000, Uart(0x01C28000, "snps,dw-apb-uart", 2),
                        Linux("armmp", "sun4i-a10-cubieboard", "ttyS0"), fixed_ram=512 * MIB),
    "mcimx6ul-evk": Board("mcimx6ul-evk", 0x80000000, Uart(0x02020000, "fsl,imx6q-uart"),
                          Linux("armmp", "imx6ul-14x14-evk", "ttymxc0")),
    "smdkc210": Board("smdkc210", 0x40000000, Uart(0x13800000, "samsung,exynos4210-uart"),
                      fixed_ram=1024 * MIB, shares_ram=False),
}


def _on(board: str, cpu: str) -> Board:
    return replace(BOARDS[board], cpu=cpu)


# Every core that one zImage must boot on, each on a board that takes it.
CORES = {
    **{cpu: _on("versatilepb", cpu)
       for cpu in ("sa1110", "ti925t", "arm926", "pxa270", "arm1136", "arm1176", "cortex-a8")},
    "cortex-a9": _on("vexpress-a9", "cortex-a9"),
    "cortex-a9-no-neon": _on("vexpress-a9", "cortex-a9,neon=off"),
    **{cpu: _on("virt", cpu) for cpu in ("cortex-a7", "cortex-a15", "max")},
    "cortex-a15-hyp": _on("virt-hyp", "cortex-a15"),
}
