"""The emulated boards and cores."""
from dataclasses import dataclass, replace

KIB = 1 << 10
MIB = 1 << 20
FLASH_SIZE = 64 * MIB


@dataclass(frozen=True)
class Uart:
    address: int
    compatible: str = "arm,pl011"
    reg_shift: int = 0
    port: int = 0  # which of QEMU's serial ports it is


@dataclass(frozen=True)
class Flash:
    """NOR flash of FLASH_SIZE bytes."""
    address: int
    unit: int = 0  # which of QEMU's pflash drives it is


@dataclass(frozen=True)
class Linux:
    """How one of Debian's kernels runs on a board."""
    kernel: str
    dtb: str | None  # None where QEMU makes the tree
    bootargs: str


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
    flash: Flash | None = None


def _armmp(dtb: str | None, tty: str) -> Linux:
    return Linux("armmp", dtb, f"console={tty}")


def _8250(address: int) -> Uart:
    return Uart(address, "ns16550a", reg_shift=2)


BOARDS = {
    "vexpress-a9": Board("vexpress-a9", 0x60000000, Uart(0x10009000),
                         _armmp("vexpress-v2p-ca9", "ttyAMA0"), flash=Flash(0x40000000)),
    "vexpress-a15": Board("vexpress-a15", 0x80000000, Uart(0x1C090000),
                          _armmp("vexpress-v2p-ca15-tc1", "ttyAMA0")),
    "virt": Board("virt,highmem=off", 0x40000000, Uart(0x09000000), _armmp(None, "ttyAMA0"),
                  flash=Flash(0x04000000, unit=1)),
    "virt-hyp": Board("virt,virtualization=on", 0x40000000, Uart(0x09000000),
                      Linux("armmp-lpae", None, "console=ttyAMA0"), hyp=True,
                      flash=Flash(0x04000000, unit=1)),
    "versatilepb": Board("versatilepb", 0, Uart(0x101F1000), flash=Flash(0x34000000)),
    # Debian's ARMv5 kernel has no driver for this board's timer or interrupts, and needs neither.
    "palmetto-bmc": Board("palmetto-bmc", 0x40000000, _8250(0x1E784000),
                          Linux("marvell", "aspeed-bmc-opp-palmetto", "earlycon lpj=100000"),
                          fixed_ram=256 * MIB),
    "ast2600-evb": Board("ast2600-evb", 0x80000000, _8250(0x1E784000),
                         _armmp("aspeed-ast2600-evb", "ttyS4"), fixed_ram=256 * MIB),
    "cubieboard": Board("cubieboard", 0x40000000, _8250(0x01C28000),
                        _armmp("sun4i-a10-cubieboard", "ttyS0"), fixed_ram=512 * MIB),
    "orangepi-pc": Board("orangepi-pc", 0x40000000, _8250(0x01C28000),
                         _armmp("sun8i-h3-orangepi-pc", "ttyS0"), fixed_ram=1024 * MIB),
    "mcimx6ul-evk": Board("mcimx6ul-evk", 0x80000000, Uart(0x02020000, "fsl,imx6q-uart"),
                          _armmp("imx6ul-14x14-evk", "ttymxc0")),
    "sabrelite": Board("sabrelite", 0x10000000, Uart(0x021E8000, "fsl,imx6q-uart", port=1),
                       _armmp("imx6q-sabrelite", "ttymxc1")),
    "smdkc210": Board("smdkc210", 0x40000000, Uart(0x13810000, "samsung,exynos4210-uart", port=1),
                      _armmp("exynos4210-smdkv310", "ttySAC1"), fixed_ram=1024 * MIB,
                      shares_ram=False),
    "raspi2b": Board("raspi2b", 0, Uart(0x3F201000), _armmp("bcm2836-rpi-2-b", "ttyAMA0"),
                     fixed_ram=1024 * MIB),
    "xilinx-zynq-a9": Board("xilinx-zynq-a9", 0, Uart(0xE0000000, "cdns,uart-r1p8")),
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
